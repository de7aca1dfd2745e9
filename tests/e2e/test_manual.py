"""The manual's commands, run as a newcomer would: from the wheel, in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.system import System

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
# The fixture has installed and started it. `make test` is this very run, so it is only planned.
PRELUDE = f"""
set -euo pipefail
pip() {{ [ "$*" = "install ." ]; }}
senserec() {{ [ "$*" = up ] || command senserec "$@"; }}
make() {{
  command make -C '{ROOT}' -o .venv/runtime BIN='{BIN}' $([ "$1" = demo ] || echo --dry-run) "$@"
}}
"""


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory):
    folder, installed = tmp_path_factory.mktemp("newcomer"), tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", installed, ROOT],
        check=True,
    )
    assert not {"services", "shared", "tests"} & {path.name for path in installed.iterdir()}
    # Kernels are cached by their source, so the checkout's serve the wheel's too.
    for compiled in (ROOT / "shared").rglob("*.nb[ic]"):
        if (copy := installed / compiled.relative_to(ROOT / "shared")).parent.is_dir():
            shutil.copy(compiled, copy)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(installed))
        patch.setenv("PATH", f"{installed / 'bin'}:{BIN}:{os.environ['PATH']}")
        with System(folder, api_key=None) as running:
            yield running


def follow(system, page, **variables):
    steps = [
        code if language == "sh" else f"python - <<'PYTHON'\n{code}PYTHON\n"
        for language, code in re.findall(
            r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.S
        )
    ]
    environment = system.environment | {"SENSEREC_URL": system.url} | variables
    result = subprocess.run(
        ["bash", "-c", PRELUDE + "".join(steps)],
        cwd=system.root,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_tutorial_and_the_readme_work_as_written(newcomer):
    assert "The White Whale - " in follow(newcomer, "docs/tutorial.md")
    printed = follow(newcomer, "README.md")
    demo = printed.partition("model-written")[2]
    assert len(re.findall(r"\d\. .+\n +.*“.+”", demo)) >= 9, "it must recommend, with concepts"
    assert "Fast Lane" in printed
    assert "<html" in newcomer.http.get("/").text


def test_the_examples_of_the_api_and_the_library_work_as_written(newcomer):
    assert '"items"' in follow(
        newcomer, "docs/api.md", SENSEREC_API_KEY=newcomer.settings["api_key"]
    )
    assert "'score'" in follow(newcomer, "docs/engine.md")


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(linked), f"{page.name} links to #{anchor}"
