import os

import pytest

from tests.browser import forks, hosts
from tests.browser.shared_lab import SharedLab

forks.start_quickly()


@pytest.fixture(scope="package")
def browser():
    """Playwright keeps an event loop running, so this must end before any other tests begin."""
    if hosts.find_chromium() is None:
        reason = "no Chromium on PATH; install it, or set LABKIT_CHROMIUM to a Chrome-like browser"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    # An emulated GPU is slower than none, and Playwright makes V8 parse twice for positions.
    options = ("--disable-gpu", "--js-flags=--no-enable-lazy-source-positions")
    with hosts.chromium(*options) as browser:
        yield hosts.GuardedBrowser(browser)


@pytest.fixture(autouse=True)
def no_request_leaves_the_server(request):
    outside = (
        request.getfixturevalue("browser").outside if "browser" in request.fixturenames else []
    )
    yield
    asked, outside[:] = list(outside), []
    assert asked == []


@pytest.fixture
def visit(browser):
    """Open a window. The test fails if it logs an error."""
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


@pytest.fixture(scope="package")
def shared_lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with hosts.jupyterlab(folder) as address_of:
        yield SharedLab(folder, address_of)


@pytest.fixture
def lab(shared_lab, tmp_path):
    with shared_lab.lent_to(tmp_path / "home") as address_of:
        yield address_of
