import re
from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.browser.driving import TRAIN_A, point_in, press, refresh, visit

pytestmark = pytest.mark.browser

SHOWN_TIMES = "document.getElementById('history-plot').layout.xaxis.range"


def test_a_refresh_brings_news_and_keeps_what_the_viewer_did(page, demo):
    visit(page, "/")
    whole_day = page.evaluate(SHOWN_TIMES)
    history = page.locator("#history")
    history.get_by_label("busy").uncheck()
    page.mouse.move(*point_in(history.locator(".nsewdrag"), 0.3))
    page.mouse.down()
    page.mouse.move(*point_in(history.locator(".nsewdrag"), 0.6), steps=5)
    page.mouse.up()
    expect(history.get_by_role("button", name="Reset zoom")).to_be_visible()
    page.get_by_text("Other times").click()
    page.get_by_label("Page as of").fill("2026-03-01T04:30")
    page.get_by_role("searchbox").fill("half a na")
    page.evaluate("scrollTo(0, 500)")
    zoomed = page.evaluate(SHOWN_TIMES)
    assert zoomed != whole_day

    news = as_refreshed(page, "/").replace("<h2>Clusters</h2>", "<h2>News</h2>")
    page.route(f"{demo}/", lambda route: route.fulfill(body=news, content_type="text/html"))
    refresh(page)

    expect(page.get_by_role("heading", name="News")).to_be_attached()
    assert page.evaluate("scrollY") == 500
    assert page.evaluate(SHOWN_TIMES) == zoomed
    expect(history.get_by_label("busy")).not_to_be_checked()
    expect(page.get_by_label("Page as of")).to_be_visible()
    expect(page.get_by_label("Page as of")).to_have_value("2026-03-01T04:30")
    expect(page.get_by_role("searchbox")).to_have_value("half a na")
    expect(page.get_by_role("searchbox")).to_be_focused()
    history.get_by_role("button", name="Reset zoom").click()
    expect(history.get_by_role("button", name="Reset zoom")).to_be_hidden()


def test_a_message_outlasts_a_refresh(page):
    visit(page, "/sources")
    press(page, "Poll now")
    refresh(page)
    expect(page.get_by_role("status")).to_contain_text("Polling acme-research now")


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda route: route.abort(), "Fleet cannot be reached"),
        (lambda route: route.fulfill(status=502, body="Bad gateway"), "error 502"),
        (lambda route: route.fulfill(status=401), "You are signed out"),
    ],
    ids=["no answer", "an error", "signed out"],
)
def test_a_page_that_cannot_refresh_says_so_until_it_can(page, demo, problems, answer, complaint):
    page.route(f"{demo}/", answer)
    refresh(page)
    expect(page.get_by_role("alert")).to_contain_text(complaint)
    expect(page.get_by_role("heading", name="Clusters")).to_be_visible()
    expect(page.get_by_text("The data is current")).to_be_hidden()
    page.unroute(f"{demo}/")
    refresh(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_text("The data is current")).to_be_visible()
    problems[:] = [each for each in problems if not re.search("Failed to (load|fetch)", each)]


def test_a_tab_does_not_grow_in_an_hour_of_refreshes(page, demo):
    # Two different views take turns, so that each refresh has rows and charts to change.
    versions = cycle([as_refreshed(page, TRAIN_A + rest) for rest in ("", "?range=1h&by=zone")])
    visit(page, TRAIN_A)
    page.route(
        demo + TRAIN_A, lambda route: route.fulfill(body=next(versions), content_type="text/html")
    )
    # Requests that queue at a busy server would look like growth.
    squares = page.request.get(page.locator("#node-map").get_attribute("data-source")).json()
    page.route("**/nodes/map?*", lambda route: route.fulfill(json=squares))
    devtools = page.context.new_cdp_session(page)

    def size_after(refreshes):
        for _ in range(refreshes):
            refresh(page)
        devtools.send("HeapProfiler.collectGarbage")
        return devtools.send("Memory.getDOMCounters") | devtools.send("Runtime.getHeapUsage")

    warm, later = size_after(20), size_after(360)
    assert later["nodes"] <= warm["nodes"] * 1.1
    assert later["jsEventListeners"] <= warm["jsEventListeners"] + 10
    assert later["usedSize"] <= warm["usedSize"] + 4 * 2**20


def as_refreshed(page, address):
    return page.request.get(address, headers={"HX-Request": "true"}).text()
