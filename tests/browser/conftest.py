from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from tests.support.processes import Installation

# `make test` installs no Playwright, and leaves these tests out.
collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]


@pytest.fixture(scope="session")
def browser():
    from tests.browser.driving import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("demo")) as fleet:
        fleet.serve("demo")
        yield fleet.url


@pytest.fixture
def problems():
    """What went wrong in the browser. A test that causes some on purpose takes those out."""
    seen = []
    yield seen
    assert seen == []


@pytest.fixture
def new_page(browser, problems):
    """Opens a first visit, in which a console error or a request to another host is a problem."""
    contexts = []

    def check(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            problems.append(f"A request left the host: {request.url}")

    def open_page(url, **options):
        usual = {"timezone_id": "UTC", "permissions": ["clipboard-read", "clipboard-write"]}
        context = browser.new_context(base_url=url, **usual | options)
        contexts.append(context)
        context.on("request", check)
        context.on("console", lambda line: line.type == "error" and problems.append(line.text))
        context.on("weberror", lambda failure: problems.append(str(failure.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page, demo):
    """The demo's overview, in a browser that has been there before."""
    page = new_page(demo)
    page.context.add_cookies([{"name": "fleet_zone", "value": "UTC", "url": demo}])
    page.goto("/")
    return page
