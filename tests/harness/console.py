"""Driving the console in a page of Playwright's."""

import uuid
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from harness.system import PATIENCE_MILLISECONDS
from senserec_cli.sign_in import sign_in_link

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
NO_ANSWER = "net::ERR_"  # among a page's `refusals`, it allows requests that were cut off
DESKTOP = {"width": 1280, "height": 720}


def open_page(browser):
    page = browser.new_context(viewport=DESKTOP).new_page()
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def sign_in(page, system):
    page.goto(sign_in_link(system.client))
    expect(page.get_by_role("link", name="Queues")).to_be_visible()
    return page


@contextmanager
def watched(page, system):
    """The page must log no error, but for the `refusals` that it expects, and stay at home."""
    page.refusals, errors, urls = [], [], []
    listeners = {
        "pageerror": lambda error: errors.append(str(error)),
        "console": lambda said: said.type == "error" and errors.append(said.text),
        "request": lambda request: urls.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert [error for error in errors if not any(str(n) in error for n in page.refusals)] == []
    assert all(url.startswith(f"{system.url}/") for url in urls)


def settle(page):
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator(".loading, [aria-busy], #saving p")).to_have_count(0)


def visit(page, view, collection=None, **given):
    given |= {"collection": collection.name} if collection else {}
    page.evaluate(
        "to => new Promise(done => { onhashchange = () => done(); location.hash = to })",
        f"#/{view}?{urlencode(given | {'visit': uuid.uuid4().hex})}",
    )
    settle(page)


def reload(page):
    page.reload()
    settle(page)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def shown(page, within="section"):
    return page.locator(f"{within} .card").evaluate_all("cards => cards.map(c => c.dataset.id)")


def ids(items):
    return [item["id"] for item in items]


def rated(collection, user):
    return {row["document"]: row["rating"] for row in collection.ratings(user)}


def csv_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def choose_file(page, kind, file):
    """Returns the file's card."""
    page.get_by_label(f"{kind} file").set_input_files(file)
    return page.get_by_label("Files to import").locator("> li").last


def import_file(page, kind, file):
    button(choose_file(page, kind, file), "Import").click()


def centre(control):
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def lose_answer(page, url):
    """The next POST there reaches senserec, and its answer does not come back."""

    def cut(route):
        route.fetch()
        route.abort()

    page.refusals.append(NO_ANSWER)
    page.route(url, cut, times=1)
