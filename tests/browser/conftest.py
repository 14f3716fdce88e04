import os

import pytest

from tests.browser import hosts


@pytest.fixture(scope="module")
def browser():
    if hosts.find_chromium() is None:
        reason = "no Chromium on PATH; install it, or set LABKIT_CHROMIUM to a Chrome-like browser"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with hosts.chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a window. The test fails if it logs an error or calls an outside host."""
    visitors = []

    def visit(address, *size, **options):
        visitors.append(hosts.Visitor(browser, address, *size, **options))
        return visitors[-1]

    yield visit
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    assert faults == []


@pytest.fixture
def app(browser, tmp_path):
    with hosts.served(tmp_path) as address:
        yield address


@pytest.fixture
def lab(browser, tmp_path):
    with hosts.jupyterlab(tmp_path) as address_of:
        yield address_of
