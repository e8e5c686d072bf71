import os

import pytest

from tests.browser.driver import CHROMIUM, Visitor, chromium, dashboard_server


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with dashboard_server() as url:
        yield url


@pytest.fixture
def visitor(browser, server):
    tab = Visitor(browser, server)
    yield tab
    tab.context.close()
    assert tab.outside == []
