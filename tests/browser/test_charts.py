import re
from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.demo import DEMO_START
from tests.browser.driving import TRAIN_A, click_chart, follow, refresh, visit

pytestmark = pytest.mark.browser


def test_a_click_on_a_bar_leads_to_its_nodes_and_on_to_one_of_them(page):
    expect(page.locator("#histogram .point").first).to_be_visible()
    for status in page.locator("#histogram label").all():
        status.get_by_role("checkbox").set_checked(status.inner_text() == "drained")
    expect(page.locator("#histogram .trace")).to_have_count(1)
    drained = page.evaluate("document.getElementById('histogram-plot').data[0].x[0]")
    click_chart(page.locator("#histogram .point path").first)
    expect(page.get_by_role("heading", name=f"{drained} nodes")).to_be_visible()
    follow(page, "train-a-a3u-32")
    expect(page.get_by_role("heading", level=1)).to_have_text("train-a-a3u-32")
    expect(page.locator(".banner", has_text="Reason")).to_contain_text("XID 79")


def test_a_click_on_the_history_goes_to_that_moment(page):
    click_chart(page.locator("#history .nsewdrag"), across=0.75)
    [at] = parse_qs(urlsplit(page.url).query)["at"]
    ago = DEMO_START - datetime.fromisoformat(at)
    assert abs(ago - timedelta(hours=6)) < timedelta(minutes=45)
    expect(page.get_by_text("You are looking at the past")).to_be_visible()
    expect(page.locator("#history .shapelayer path")).to_have_count(1)
    follow(page, "Back to now")
    expect(page.get_by_label("Verdict")).to_be_visible()


def test_a_wide_enough_bar_carries_its_count(page):
    drawn = page.locator("#histogram .bartext:not([transform*='scale(0)'])")
    expect(drawn.filter(has_text=re.compile(r"^1\d\d$"))).to_be_visible()


def test_the_history_can_magnify_its_out_nodes(page):
    visit(page, "/")
    top = page.locator("#history .ytick").last
    page.get_by_role("button", name="Magnify out nodes").click()
    refresh(page)
    expect(top).to_have_text(re.compile(r"^\d\d$"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Magnify out nodes")).to_be_focused()
    expect(top).to_have_text("600")


def test_charts_that_could_not_load_come_with_the_next_refresh(new_page, demo, problems):
    page = new_page(demo)
    page.route("**/plotly*.js", lambda route: route.abort(), times=1)
    with page.expect_console_message():
        page.goto("/")
    expect(page.locator("script[src*='plotly.min']")).to_have_count(0)
    refresh(page)
    expect(page.locator("#histogram .point").first).to_be_visible()
    assert "Failed to load" in problems.pop()


def test_a_square_of_the_node_map_opens_its_node(page):
    visit(page, TRAIN_A)
    page.locator("#node-map canvas").first.click(position={"x": 18 * 2 + 5, "y": 5})
    expect(page.get_by_role("heading", level=1)).to_have_text("train-a-a3u-2")


def test_charts_follow_the_theme_which_is_remembered(page):
    bar = page.locator("#histogram .point path").first
    expect(bar).to_have_css("fill", "rgb(207, 46, 38)")
    page.get_by_role("button", name="Switch theme").click()
    expect(bar).to_have_css("fill", "rgb(236, 81, 72)")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_printed_report_is_light_has_no_controls_and_fits_the_paper(page):
    page.emulate_media(color_scheme="dark")
    visit(page, f"/reports?from={DEMO_START - timedelta(days=7):%Y-%m-%d}")
    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    expect(page.locator("#losses .point path").first).to_have_css("fill", "rgb(207, 46, 38)")
    expect(page.get_by_role("navigation").or_(page.get_by_role("button"))).to_have_count(0)
    expect(page.locator("#history .main-svg").first).to_have_attribute(
        "width", re.compile(r"^3\d\d$")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 720
