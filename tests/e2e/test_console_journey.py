"""The console's main paths in Firefox, behind a proxy with a path prefix, on each database."""

import os
import shutil
import uuid

import orjson
import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware

from harness.servers import free_port
from harness.system import PATIENCE_MILLISECONDS
from senserec import sample
from senserec_cli.conda import conda_program
from senserec_cli.sign_in import sign_in_link
from senserec_cli.storefront import serving

PREFIX = "/tools/senserec/"


@pytest.fixture(scope="session")
def firefox():
    """Playwright drives only its own build of Firefox, hence Selenium."""
    if (program := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        assert not os.environ.get("CI"), "CI must install Firefox"
        pytest.skip("Firefox is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    service = webdriver.FirefoxService(conda_program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@pytest.fixture
def root(system):
    """The gateway's address behind a proxy that strips the prefix, and serves nothing else."""
    target = {"target": f"{system.url}/", "remove_prefix": True}
    with serving(ProxyMiddleware(NotFound(), {PREFIX: target}), port := free_port()):
        yield f"http://127.0.0.1:{port}{PREFIX}"


class Person:
    def __init__(self, driver):
        stale = [StaleElementReferenceException]
        self.driver = driver
        self.until = WebDriverWait(driver, PATIENCE_MILLISECONDS / 1000, 0.05, stale).until

    def find(self, selector):
        return self.until(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def sees(self, text):
        self.until(lambda _: text in self.find("body").text, f"{text!r} is not shown")

    def clicks(self, text):
        named = f'[normalize-space() = "{text}" or @aria-label = "{text}"][not(@disabled)]'
        path = f"//*[self::a or self::button]{named}"
        self.until(lambda driver: driver.find_element(By.XPATH, path).click() or True, text)


def test_a_site_is_set_up_tried_and_mended(firefox, root, system, tmp_path):
    me, name = Person(firefox), f"test-{uuid.uuid4().hex[:8]}"
    shelf, books = system.client.collection(name), list(sample.books())[:40]
    (path := tmp_path / f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, books)))
    firefox.get(sign_in_link(system.client).replace(f"{system.url}/", root))
    me.clicks("Import")
    me.find("input[list=collections]").clear()
    me.find("[aria-label='Documents file']").send_keys(str(path))
    me.sees("40 rows to import: 40 new")
    me.find("li.panel .primary").click()
    me.sees(f"40 rows imported into {name}")
    me.clicks(name)

    me.find("[type=search]").send_keys(books[0]["title"])
    me.find("section .card mark")
    me.clicks("5 of 5")
    me.sees("Because you liked")
    assert [row["rating"] for row in shelf.ratings("guest")] == [5]
    me.find("section .card h3 a").click()
    me.sees("Related")
    firefox.back()
    assert me.find("[type=search]").get_attribute("value") == books[0]["title"]
    me.clicks("See all")
    me.sees("1 rating")
    me.clicks("Profile")
    me.find("[aria-label^=Boost]:is(button)").click()
    me.sees("The preferences have changed")
    assert len(shelf.user("guest")["preferences"]["boost"]) == 1

    me.clicks("Settings")
    me.clicks("Language")
    me.find("fieldset option[value=en]").click()
    me.clicks("Save")
    me.sees(f"reindex for {name} succeeded")
    shelf.recommend("ann", placement="home")
    me.clicks("Topics")
    me.find(".topic h2 a").click()
    me.find(".card")
    me.clicks("Senses")
    me.sees("They differ on")
    me.clicks("Queues")
    me.sees("Open Flower")
    me.until(lambda _: shelf.insights()["placements"])
    me.clicks("Insights")
    me.sees("Clicks by placement")
    assert firefox.current_url.startswith(root)
    me.clicks("Sign out")
    me.sees("API key")
