"""Real kernels, compiled in a copy of the package that holds little else."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from senserec.runtime import kernel_cache

KERNEL = "import numba\n{imports}\n@numba.njit(cache=True)\ndef kernel():\n    return {result}\n"
SOURCES = {
    "constant": "VALUE = 1\n",
    "called": KERNEL.format(imports="from senserec.constant import VALUE", result="VALUE"),
    "caller": KERNEL.format(imports="from senserec import called", result="called.kernel()"),
    "apart": KERNEL.format(imports="", result="7"),
}
REPORT = """
from senserec import apart, caller
print(caller.kernel(), apart.kernel())
print(*(len(module.kernel.stats.cache_misses) for module in (caller, apart)))
"""


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "senserec"
    (package / "runtime").mkdir(parents=True)
    for name in ("__init__.py", "runtime/__init__.py", "runtime/kernel_cache.py"):
        shutil.copy(kernel_cache.PACKAGE / name, package / name)
    for name, source in SOURCES.items():
        (package / f"{name}.py").write_text(source)
    return package


def run(package, first=""):
    """What the two kernels return, and then how often each was compiled."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", first + REPORT], cwd=package.parent, env=environment
    )
    return [int(number) for number in printed.split()]


def test_a_kernel_is_compiled_anew_only_when_a_file_that_it_imports_changes(package):
    assert run(package) == [1, 7, 1, 1]
    (package / "constant.py").write_text("VALUE = 2\n")
    assert run(package, first="import numba") == [2, 7, 1, 0]


def test_of_processes_that_start_together_only_one_compiles_each_kernel(package):
    with ThreadPoolExecutor() as threads:
        both = list(threads.map(run, [package] * 2))
    assert [sum(each) for each in zip(*both, strict=True)] == [2, 14, 1, 1]


def test_an_upgrade_runs_nothing_that_numba_cached_by_its_own_rules(package):
    (package / "__init__.py").write_text("")  # as in 0.1.0
    assert run(package)[0] == 1
    shutil.copy(kernel_cache.PACKAGE / "__init__.py", package)
    (package / "constant.py").write_text("VALUE = 2\n")
    assert run(package)[0] == 2


def test_importing_the_package_loads_neither_numpy_nor_numba():
    code = "import sys, senserec; assert not {'numpy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_what_was_compiled_from_older_source_is_deleted(package):
    run(package)
    (gone := package / "__pycache__" / "removed.kernel-2.py311.nbi").touch()
    (package / "constant.py").write_text("VALUE = 2\n")
    run(package)
    assert len([*gone.parent.glob("*.nb[ic]")]) == 6  # an index and its code for each kernel
    assert run(package) == [2, 7, 0, 0]
