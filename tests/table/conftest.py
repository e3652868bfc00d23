import contextlib
import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"  # The first is the quickest.
# It may reach the table alone.
FLAGS = [
    "--disable-background-networking",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(autouse=True)
def seeded_dice(monkeypatch):
    """The `play` command throws the same dice in every run of the tests, as `open_table` does."""
    from support.seeded_play import seeded_host

    monkeypatch.setattr("agents.play.Host", seeded_host(0))


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        missing = "the browser tests need Chromium on PATH, such as from 'apt install chromium-headless-shell'"
        (pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip)(missing)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser, table):
    from support.browser import device

    with device(browser, table.port) as page:
        yield page


@pytest.fixture
def devices(browser):
    """Opens a link on a device of its own and, with a name, joins the table there."""
    from support.browser import device, join

    with contextlib.ExitStack() as stack:

        def open_link(link, name=None, **settings):
            page = stack.enter_context(device(browser, re.search(r":(\d+)/", link)[1], **settings))
            page.goto(link)
            if name:
                join(page, name)
            return page

        yield open_link


@pytest.fixture
def host():
    from support.table import open_table

    with open_table(shared=True) as client:
        yield client
