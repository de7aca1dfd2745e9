import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.console import DESKTOP, open_page, sign_in, watched
from harness.servers import eventually
from harness.system import PATIENCE_MILLISECONDS, SITE_PORT, System
from senserec import sample


@pytest.fixture(scope="session")
def system(new_database, tmp_path_factory):
    """One system on each database, with two recommenders."""
    folder = tmp_path_factory.mktemp("system")
    settings = {"database_url": new_database(), "cors_origins": f"http://127.0.0.1:{SITE_PORT}"}
    with System(folder, "--workers", "recommender=2", **settings) as running:
        both = 'senserec_workers{lane="recommender"} 2'
        eventually(lambda: both in running.http.get("/metrics").text)
        yield running


@pytest.fixture(scope="session")
def books(system):
    """The trained sample. Tests may add users of their own, and change nothing else."""
    collection = system.collection(**sample.SETTINGS)
    collection.add_documents(sample.books())
    collection.add_ratings(sample.ratings())
    collection.train()
    return collection


@pytest.fixture(scope="module")
def browser(system):
    if not system.settings["database_url"].startswith("sqlite"):
        pytest.skip("test_console_journey.py takes a browser to PostgreSQL")
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def new_page(browser):
    """Makes a page of the console's, in a browser that knows nobody."""
    return lambda: open_page(browser)


@pytest.fixture
def stranger(new_page, system):
    with (page := new_page()).context, watched(page, system):
        yield page


@pytest.fixture(scope="module")
def signed_in(new_page, system):
    return sign_in(new_page(), system)


@pytest.fixture
def page(signed_in, system):
    """The console, as the admin. Loading it takes longer than most tests, so they share it."""
    with watched(signed_in, system):
        yield signed_in
    signed_in.unroute_all()
    signed_in.set_viewport_size(DESKTOP)
