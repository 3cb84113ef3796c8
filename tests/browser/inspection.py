"""What every page must pass."""

from axe_playwright_python.sync_playwright import Axe

from tests.browser.driving import PHONE

_TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".scroll")]
  .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.innerText.slice(0, 80))
"""


def faults_of(page):
    """Serious axe-core violations in either theme, and whatever does not fit a phone."""
    wide, faults = page.viewport_size, _violations(page)
    # Only colours differ between the themes.
    page.emulate_media(color_scheme="dark")
    faults += _violations(page, runOnly=["color-contrast", "link-in-text-block"])
    page.set_viewport_size(PHONE)
    faults += [(page.url, "too wide", each) for each in page.evaluate(_TOO_WIDE)]
    page.set_viewport_size(wide)
    page.emulate_media(color_scheme="light")
    return faults


def _violations(page, **options):
    results = Axe().run(page, options={"resultTypes": ["violations"], **options})
    return [
        (page.url, each["id"], each["nodes"][0]["html"])
        for each in results.response["violations"]
        if each["impact"] in ("serious", "critical")
    ]
