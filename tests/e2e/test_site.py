"""The browser client in a real Chromium, on pages of another origin."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from flask import Flask, send_from_directory
from playwright.sync_api import expect

from harness.servers import eventually
from harness.system import SITE_PORT
from senserec_cli.storefront import create_storefront, serving

SITE = f"http://127.0.0.1:{SITE_PORT}"
MANUAL = (Path(__file__).parents[2] / "docs" / "on-your-site.md").read_text()
MARKUP = '<img src=x onerror="document.title=1">'
# The fixture has started senserec, and the test serves the page.
PRELUDE = f"""
set -euo pipefail
senserec() {{ [ "$*" = up ] || '{sys.executable}' -m senserec_cli "$@"; }}
python() {{ [ "$2" = http.server ]; }}
"""


@pytest.fixture
def page(browser):
    with browser.new_context(base_url=SITE) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == []


def blocks(language, system):
    found = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)
    return [code.replace("http://127.0.0.1:8700", system.url) for code in found]


def titles(within):
    return within.locator("[part=title]")


def test_the_manual_leads_to_a_page_whose_clicks_show_in_insights(
    page, system, tmp_path, monkeypatch
):
    def follow(*steps):
        script, environment = (
            PRELUDE + "".join(steps),
            system.environment | {"SENSEREC_URL": system.url},
        )
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    monkeypatch.setenv("SENSEREC_URL", system.url)
    monkeypatch.setenv("SENSEREC_API_KEY", system.settings["api_key"])
    *set_up, insights = blocks("sh", system)
    follow(*set_up)
    exec(*blocks("python", system), server := {"__name__": __name__})
    server["app"].get("/")(lambda: send_from_directory(tmp_path, "index.html"))
    shop, row = server["shop"], page.locator("senserec-row")

    with serving(server["app"], SITE_PORT):
        page.goto("/")
        expect(row.get_by_role("link")).to_have_count(3)
        expect(row.get_by_role("link", name="Camp Kettle")).to_contain_text("25 EUR")
        page.get_by_role("combobox").press_sequentially("ridge te")
        expect(titles(page.get_by_role("option"))).to_have_text(["Ridge Tent"])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.wait_for_url("/?product=tent")
        eventually(lambda: [*shop.events()])
        page.reload()
        expect(row.get_by_role("link")).to_have_count(2)
        expect(row.get_by_role("link", name="Trail Boots")).to_contain_text("Ridge Tent")
        row.get_by_role("link", name="Trail Boots").click()
        page.wait_for_url("/?product=boots")
        page.add_script_tag(content=blocks("js", system)[0], type="module")

        def counted():
            by_name = {each["placement"]: each for each in shop.insights()["placements"]}
            clicks = [by_name.get(name, {}).get("clicks") for name in ("search", "home")]
            return clicks == [1, 1] and sum(each["value"] for each in by_name.values()) == 120

        eventually(counted)
    assert re.search(r"home +[1-9]\d* +1 ", follow(insights))
    shop.delete()
    shop._transport.close()


@contextmanager
def showing(page, system, collection, markup, **asked):
    """A page under a strict content policy, whose first token has expired."""
    app = Flask(__name__)
    policy = f"default-src 'self' {system.url}; require-trusted-types-for 'script'"
    given = f'collection="{collection.name}" token-url="/token"'
    html = f'<!doctype html><script type="module" src="{system.url}/senserec.js"></script>'
    html += markup.replace("GIVEN", given)
    stale = ["srt_W10.c3RhbGU"]
    app.get("/", endpoint="page")(lambda: (html, {"Content-Security-Policy": policy}))
    app.get("/token")(lambda: {"token": stale.pop() if stale else collection.create_token(**asked)})
    with serving(app, SITE_PORT):
        page.goto("/")
        yield


def test_documents_stay_text_and_a_failure_breaks_nothing(page, system):
    shop = system.collection(slots={"title": "title"})
    shop.add_documents(
        [{"id": "a/?#", "title": f"😀 whale {MARKUP}", "url": "javascript:alert(1)"}]
    )
    markup = """<senserec-row GIVEN id="plain" detail="{title}" image="{url}"></senserec-row>
        <senserec-row GIVEN id="linked" href="/p/{id}"></senserec-row>
        <senserec-row GIVEN id="broken" document="missing"><h2>Never shown</h2></senserec-row>
        <senserec-search GIVEN action="/?q={query}"></senserec-search>"""
    with showing(page, system, shop, markup, user="ann", fields=["*"]):
        expect(titles(page.locator("#plain").get_by_role("button"))).to_have_text(
            f"😀 whale {MARKUP}"
        )
        expect(page.locator("#linked a")).to_have_attribute("href", f"{SITE}/p/a%2F%3F%23")
        expect(page.locator("img")).to_have_count(0)
        expect(page.locator("#broken")).to_have_attribute("state", "error")
        expect(page.get_by_text("Never shown")).to_be_hidden()
        page.get_by_role("combobox").fill("whale")
        expect(page.locator("mark")).to_have_text("whale")
        page.get_by_role("combobox").fill("whalle ")
        expect(page.get_by_role("status")).to_contain_text("With results for “whale”.")
        page.get_by_role("combobox").fill("qqq&q")
        expect(page.get_by_role("status")).to_have_text("Nothing found.")
        page.keyboard.press("Enter")
        page.wait_for_url("/?q=qqq%26q")


def test_the_storefront_works_by_keyboard(page, system, books):
    with serving(create_storefront(books, system.url), SITE_PORT):
        page.goto("/?reader=ben")
        expected = [item["fields"]["title"] for item in books.recommend("ben", fields=["title"])]
        expect(titles(page.locator("senserec-row").first)).to_have_text(expected)
        page.goto("/")
        box, options = page.get_by_role("combobox"), page.get_by_role("option")
        for key in ("Tab", "Tab", *"ship"):
            page.keyboard.press(key)
        expect(options).to_have_count(8)
        page.keyboard.press("ArrowUp")
        expect(options.last).to_have_attribute("aria-selected", "true")
        expect(box).to_have_attribute("aria-activedescendant", options.last.get_attribute("id"))
        page.keyboard.press("Escape")
        expect(box).to_have_attribute("aria-expanded", "false")
        expect(box).to_have_value("ship")
        first = page.locator("senserec-row").first.get_by_role("link").first
        title = titles(first).inner_text()
        for _ in range(5):  # past the four readers
            page.keyboard.press("Tab")
        expect(first).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.locator("senserec-row").first.get_by_role("link")).to_have_count(10)
        page.get_by_role("button", name="Like").press("Enter")
        expect(page.locator("output")).to_have_text("You will see more like it.")
        visitor = "anonymous:" + page.evaluate("sessionStorage['senserec-visit']")
        eventually(lambda: sorted(e["type"] for e in books.events(visitor)) == ["click", "like"])
        books.delete_user(visitor)
