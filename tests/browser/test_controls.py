import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.driving import copied_by, follow, next_page, visit

pytestmark = pytest.mark.browser


def test_the_search_box_and_a_hostlist_are_reached_from_the_keyboard_alone(page):
    page.keyboard.press("/")
    # All at once, so that no answer to a part of it can replace the list later.
    page.keyboard.insert_text("train-a")
    expect(page.locator("#hits a").first).to_contain_text("cluster train-a")
    page.keyboard.press("ArrowDown")
    with next_page(page):
        page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    copy = page.locator("[data-copy='train-a-a3u-[32-45]']")
    for _ in range(40):
        page.keyboard.press("Tab")
        if copy.and_(page.locator(":focus")).count():
            break
    assert copied_by(copy, "Enter") == "train-a-a3u-[32-45]"


@pytest.mark.parametrize("key", ["Enter", "Tab"])
def test_a_filter_can_be_stepped_through_before_it_applies(page, key):
    visit(page, "/operations")
    page.get_by_label("State").focus()
    page.evaluate("addEventListener('submit', () => (sessionStorage.submitted = true))")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("f")
    assert page.evaluate("sessionStorage.submitted") is None
    page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"\?state=failed$"))


def test_a_hostlist_typed_after_control_k_filters_the_nodes(page):
    page.keyboard.press("Control+k")
    page.keyboard.insert_text("train-a-a3u-[1-3]")
    expect(page.locator("#hits")).to_contain_text("3 nodes")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="3 nodes")).to_be_visible()


def test_a_rule_previews_what_it_would_have_done(page):
    for name in ("Alerts", "Rules", "Burst of failures"):
        follow(page, name)
    expect(page.locator("#preview")).to_contain_text(re.compile(r"would have fired \d+ time"))
    page.get_by_label("Threshold").fill("500")
    page.keyboard.press("Tab")
    expect(page.locator("#preview")).to_contain_text("would not have fired")


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Asia/Kolkata"])
def test_the_viewers_time_zone_applies_from_the_first_visit(new_page, demo, zone):
    page = new_page(demo, timezone_id=zone)
    page.context.clear_cookies()
    # The page reloads itself before it has loaded.
    page.goto("/changes?from=2026-03-02T12:00Z", wait_until="commit")
    expect(page.locator(".freshness")).to_contain_text("Times in Asia/")
    local = {"Asia/Tokyo": "21:00", "Asia/Kolkata": "17:30"}[zone]
    expect(page.get_by_label("From")).to_have_value(f"2026-03-02T{local}")


def test_a_later_visit_offers_what_changed_since_the_last(page):
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(hours=1))
    follow(page, "History")
    follow(page, "Since I last looked")
    expect(page).to_have_url(re.compile(r"/changes\?from="))


def test_the_rest_docs_can_try_a_request(page):
    follow(page, "REST API")
    route = page.locator(".opblock-get", has=page.locator("[data-path='/api/v1/clusters']"))
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text("train-a")
