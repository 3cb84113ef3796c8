import re
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from fleet.urls import urlpatterns
from tests.browser.driving import TRAIN_A, follow, press, visit
from tests.browser.inspection import faults_of
from tests.support.browsing import links

pytestmark = pytest.mark.browser

FOUNDATION = "/projects/acme-training/locations/us-central1/modelDevelopmentClusters/foundation"
# Each shows more than its route does without a filter, or from the first link to it.
FULLER_PAGES = [
    TRAIN_A,
    FOUNDATION,
    "/?at=2026-03-04T13:30Z",
    "/search?q=train",
    "/nodes?status=out",
    "/operations?cluster=train-a",
    "/sources/acme-serving",
]


def test_every_page_passes_axe_in_both_themes_and_fits_a_phone(page):
    faults = fill_the_empty_lists(page)
    waiting = [*FULLER_PAGES, *pages_without_arguments(page)]
    found = {route_of(address) for address in waiting}
    while waiting:
        visit(page, waiting.pop(0))
        faults += faults_of(page)
        for link in links(page.content()):
            if not link.startswith(("/static/", "/api/")) and route_of(link) not in found:
                found.add(route_of(link))
                waiting.append(link)
    assert not faults, "\n".join(map(str, faults))
    # The routes with an argument were reached by links, so make sure that none has no link.
    missed = [str(each.pattern) for each in urlpatterns if str(each.pattern) not in found]
    assert [route for route in missed if is_page(page, re.sub("<.*?>", "1", f"/{route}"))] == []


def fill_the_empty_lists(page):
    """Gives the faults of the one page that has no address: that of a new secret."""
    for address, field, button in (
        ("/alerts/silences/new?cluster=serve", "Why", "Silence"),
        ("/settings/users", "Name", "Add user"),
        ("/settings/tokens", "Name", "Create token"),
    ):
        visit(page, address)
        page.get_by_label(field).fill("someone@example.com")
        press(page, button)
    expect(page.get_by_text("Copy this now")).to_be_visible()
    return faults_of(page)


def pages_without_arguments(page):
    addresses = (f"/{each.pattern}" for each in urlpatterns)
    return [each for each in addresses if "<" not in each and is_page(page, each)]


def is_page(page, address):
    reply = page.request.get(address, max_redirects=0)
    return reply.ok and "<main" in reply.text()


def route_of(address):
    return resolve(urlsplit(address).path).route


def test_a_bad_filter_is_explained_and_can_be_cleared(page, problems):
    page.goto("/nodes?status=sleepy")
    assert faults_of(page) == []
    follow(page, "Clear the filters")
    expect(page.get_by_role("heading", name="600 nodes")).to_be_visible()
    assert "400" in problems.pop()
