import httpx
import pytest

from tests.browser.driving import PHONE, TRAIN_A, serious_violations, visit
from tests.support.browsing import links

pytestmark = pytest.mark.browser

FOUNDATION = "/projects/acme-training/locations/us-central1/modelDevelopmentClusters/foundation"
PAGES = [
    "/",
    TRAIN_A,
    FOUNDATION,
    "/search?q=train",
    *(f"/alerts{rest}" for rest in ("", "/silences", "/silences/new", "/rules", "/rules/new")),
    *(f"/alerts/destinations{rest}" for rest in ("", "/new")),
    *(f"/nodes{rest}" for rest in ("?status=out", "/out", "/offenders", "/disagreements")),
    *("/changes", "/incidents", "/events", "/operations", "/backups", "/jobs"),
    *("/reports", "/reports/outages", "/sources", "/sources/acme-serving"),
    *(f"/settings/{name}" for name in ("add-source", "users", "tokens", "prices", "audit")),
]
# A list, and how the addresses of its rows begin.
DETAILS = {
    "/": "/alerts/",
    "/nodes?status=out": "/nodes/",
    "/incidents": "/incidents/",
    f"/operations?cluster={TRAIN_A[1:]}": "/operations/",
    "/backups": "/lustre/",
}
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".scroll")]
  .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.innerText.slice(0, 80))
"""


def first_row(demo, listing, prefix):
    found = links(httpx.get(demo + listing).text)
    return next(link for link in found if link.removeprefix(prefix).isdecimal())


def test_every_page_passes_axe_in_both_themes_and_fits_a_phone(page, demo):
    wide, faults = page.viewport_size, []
    for address in (*PAGES, *(first_row(demo, *each) for each in DETAILS.items())):
        page.set_viewport_size(wide)
        page.emulate_media(color_scheme="light")
        visit(page, address)
        faults += serious_violations(page)
        # Only colours differ between the themes.
        page.emulate_media(color_scheme="dark")
        faults += serious_violations(page, runOnly=["color-contrast", "link-in-text-block"])
        page.set_viewport_size(PHONE)
        faults += [(address, "too wide", each) for each in page.evaluate(TOO_WIDE)]
    assert not faults, "\n".join(map(str, faults))


def test_a_bad_filter_is_explained_and_can_be_cleared(page, problems):
    page.goto("/nodes?status=sleepy")
    assert "400" in problems.pop()
    assert serious_violations(page) == []
    page.get_by_role("link", name="Clear the filters").click()
    page.get_by_role("heading", name="600 nodes").wait_for()
