from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from tests.browser.demo import running_demo

# `make test` installs no Playwright, and leaves these tests out.
collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]


@pytest.fixture(scope="session")
def browser():
    from tests.browser.driving import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as url:
        yield url


@pytest.fixture
def problems():
    """What went wrong in the browser. A test that causes some on purpose takes those out."""
    seen = []
    yield seen
    assert seen == []


@pytest.fixture
def new_page(browser, problems):
    """Opens a tab, in which a console error or a request to another host is a problem."""
    from tests.browser.driving import new_context

    contexts = []

    def check(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            problems.append(f"A request left the host: {request.url}")

    def open_page(url, **options):
        context = new_context(browser, url, **options)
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
    """The demo's overview."""
    page = new_page(demo)
    page.goto("/")
    return page
