"""An ops lead's week. Each task starts at the overview."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from fleet.simulator import Fault, Simulator, StoryCloud
from tests.browser.demo import running_demo
from tests.browser.driving import (
    PHONE,
    card,
    choose,
    copied_by,
    downloaded_by,
    follow,
    press,
    refresh,
    visit,
)
from tests.browser.inspection import faults_of
from tests.support.browsing import parse_csv
from tests.support.processes import Installation, eventually, setup_link

pytestmark = pytest.mark.browser

PASSWORD = "a long password"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A fresh one, since the story's first alert resolves after a quarter of an hour."""
    with running_demo(tmp_path_factory.mktemp("week")) as url:
        yield url


def test_the_first_screen_of_a_phone_says_whether_to_get_up(new_page, demo):
    page = new_page(demo, viewport=PHONE, has_touch=True, is_mobile=True)
    visit(page, "/")
    for text in (r"\d critical alerts", "The data is current", "14 of 216 nodes out"):
        expect(page.get_by_text(re.compile(text)).first).to_be_in_viewport(ratio=1)


def test_what_changed_since_friday_copies_as_a_note(page):
    follow(page, "What changed")
    follow(page, "Since Friday")
    expect(page.get_by_text(re.compile(r"^From Fri .*17:00 to now"))).to_be_visible()
    assert "train-a" in copied_by(page.get_by_role("button", name="hand-over note"))


def test_what_is_broken_comes_with_why_how_long_and_a_hostlist(page):
    follow(page, "of 600 nodes out")
    burst = page.get_by_role("listitem").filter(has_text="14 nodes in train-a")
    expect(burst).to_contain_text(re.compile(r"XID 79.*first went out \d+ min ago", re.S))
    assert copied_by(burst.get_by_role("button")) == "train-a-a3u-[32-45]"
    follow(page, "14 nodes")
    assert copied_by(page.get_by_role("button", name="Copy hostlist")) == "train-a-a3u-[32-45]"


def test_an_alert_leads_to_its_incident_the_operation_and_what_that_changed(page):
    follow(page, "Burst of failures")
    follow(page, "14 outages in train-a")
    expect(card(page, "Outages").locator("tbody tr")).to_have_count(14)
    follow(page, "Update train-a")
    diff = card(page, "Configuration changed")
    expect(diff.get_by_role("row", name="max nodes").get_by_role("deletion")).to_have_text("176")
    expect(diff.get_by_role("row", name="max nodes").get_by_role("insertion")).to_have_text("192")
    expect(diff.get_by_role("row", name="a3u › startup script")).to_contain_text("never stored")


def test_a_stuck_update_is_compared_with_earlier_ones(page):
    follow(page, "Update train-a")
    expect(page.locator(".banner", has_text="This looks stuck")).to_contain_text("5 earlier runs")


def test_backups_say_what_is_unprotected_what_failed_and_who_would_suffer(page):
    follow(page, "backups at risk")
    risks = card(page, "At risk").get_by_role("listitem")
    for risk in ("archive unscheduled", "datasets failed", "features missed"):
        expect(risks.filter(has_text=risk)).to_be_visible()
    follow(page, "archive")
    expect(card(page, "Open jobs that mount it")).to_contain_text("reindex-53")


def test_a_months_availability_and_its_outages_can_be_handed_on(page):
    follow(page, "Reports")
    choose(page, "Month", "last")
    expect(page.locator("main")).to_contain_text("from 1 Feb 2026, 00:00 to 1 Mar 2026, 00:00")
    expect(page.get_by_label("Summary")).to_contain_text(re.compile(r"Availability\d\d\.\d\d%"))
    workbook = downloaded_by(page.get_by_role("link", name="Download workbook"))
    assert zipfile.is_zipfile(io.BytesIO(workbook))
    counted = page.get_by_role("row", name="Outages: unresponsive").get_by_role("cell").nth(1)
    count = int(counted.inner_text())
    follow(page, "Outages: unresponsive")
    evidence = parse_csv(downloaded_by(page.get_by_role("link", name="CSV")))
    assert len(evidence) == count >= 8
    assert all(row["vm"] and row["zone"] for row in evidence)


def test_planned_work_is_muted_and_checked_afterwards(page):
    follow(page, "serve")
    follow(page, "Plan maintenance")
    page.get_by_label("Why").fill("Driver upgrade")
    press(page, "Silence")
    window = page.get_by_role("listitem").filter(has_text="Driver upgrade")
    expect(window).to_contain_text(re.compile("active Maintenance for .*serve"))
    press(page, "End now")
    expect(window).to_contain_text("ended")
    follow(page, "Did everything come back?")
    expect(page.get_by_label("Cluster").locator(":checked")).to_have_text("serve")
    expect(page.get_by_role("heading", name="Newly out")).to_have_count(0)


def test_a_new_admin_adds_a_project_a_slack_destination_and_a_teammate(new_page, tmp_path):
    with (
        Simulator(StoryCloud(60)) as simulator,
        Installation(
            tmp_path, FLEET_GOOGLE_ENDPOINT=simulator.endpoint, FLEET_WEBHOOK_ALLOW="127.0.0.1"
        ) as fleet,
    ):
        simulator.inject(Fault("permission_denied", path="/clusters/[^/]+/nodes"))
        link = setup_link(fleet.serve("up"))
        page = new_page(fleet.url)
        page.goto(link)
        assert faults_of(page) == []
        submit_account(page, "lead", "Create and sign in")

        follow(page, "Add a project")
        page.get_by_label("Project id").fill("acme-serving")
        press(page, "Watch project")
        wait_for(page, "hypercomputecluster.nodes.list")
        follow(page, "Overview")
        expect(page.get_by_label("Verdict")).to_contain_text("The data is not current")

        for name in ("Alerts", "Destinations", "Add a destination"):
            follow(page, name)
        page.get_by_label("Name").fill("On call")
        page.get_by_label("Kind").select_option("Slack")
        expect(page.get_by_label("Routing key")).to_be_hidden()
        page.get_by_label("URL").fill(f"{simulator.endpoint}/_simulator/inbox")
        press(page, "Add destination")
        press(page, "Send a test")
        wait_for(page, "delivered")

        for name in ("Settings", "Users"):
            follow(page, name)
        submit_account(page, "teammate", "Add user")
        press(page, "Sign out")
        assert faults_of(page) == []
        submit_account(page, "teammate", "Sign in")
        follow(page, "Settings")
        expect(page.get_by_text("teammate (viewer)")).to_be_visible()
        expect(page.get_by_text(re.compile("Add a project|Poll now|Users"))).to_have_count(0)
        page.close()


def submit_account(page, name, button):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, button)


def wait_for(page, text):
    """The worker keeps real time, but the page need not wait ten seconds between its looks."""

    def look():
        refresh(page)
        return page.get_by_text(text).count()

    eventually(look, 90)
