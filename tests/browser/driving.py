"""Chromium, and what a person does with it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

WIDE = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 664}
TRAIN_A = "/projects/acme-training/locations/us-central1/clusters/train-a"

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# A refresh in the middle of a test would change the page under it, so `refresh` times them.
_HOLD_REFRESHES = """{
  const repeat = setInterval;
  window.setInterval = (act, ms) =>
    ms === 10_000 ? (window.tenSecondsPass = act) : repeat(act, ms);
}"""
_PATIENCE_MS = 60_000

expect.set_options(timeout=_PATIENCE_MS)


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Install Chromium, as `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


def new_context(browser, url, **options):
    """A browser that has been here before, since a first visit reloads to apply its time zone."""
    usual = {"timezone_id": "UTC", "permissions": ["clipboard-read", "clipboard-write"]}
    context = browser.new_context(base_url=url, **usual | options)
    context.set_default_timeout(_PATIENCE_MS)
    context.add_init_script(_HOLD_REFRESHES)
    context.add_cookies([{"name": "fleet_zone", "value": "UTC", "url": url}])
    return context


def visit(page, address):
    """Open a page and wait for its charts."""
    page.goto(address)
    expect(page.locator("main")).to_be_visible()
    expect(page.locator(".chart:not(:has(.main-svg)), #node-map:empty")).to_have_count(0)


@contextmanager
def next_page(page):
    """Not `expect_navigation`, which htmx's late edit of the last page's history entry can end."""
    page.evaluate("document.documentElement.dataset.left = ''")
    yield
    expect(page.locator("html:not([data-left])")).to_be_attached()
    page.wait_for_load_state()


def follow(page, name):
    """Click the first link whose name holds this text."""
    with next_page(page):
        page.get_by_role("link", name=name).first.click()


def press(page, name):
    with next_page(page):
        page.get_by_role("button", name=name, exact=True).first.click()


def choose(page, label, value):
    """Change a filter, which applies at once."""
    with next_page(page):
        page.get_by_label(label, exact=True).select_option(value)


def card(page, heading):
    return page.locator("section.card", has=page.get_by_role("heading", name=heading))


def copied_by(button, key=None):
    # The button says how it went for only two seconds, which a busy machine could miss.
    button.evaluate(
        """(button) => {
          window.said = new Promise((done) => new MutationObserver(() => done(button.textContent))
            .observe(button, { childList: true }));
        }"""
    )
    if key:
        button.page.keyboard.press(key)
    else:
        button.click()
    assert button.page.evaluate("window.said") == "Copied"
    return button.page.evaluate("navigator.clipboard.readText()")


def downloaded_by(link):
    with link.page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes()


def point_in(shape, across=0.5):
    """Plotly listens on a layer above its shapes, so they are reached by position."""
    shape.scroll_into_view_if_needed()
    box = shape.bounding_box()
    return box["x"] + box["width"] * across, box["y"] + box["height"] / 2


def click_chart(shape, across=0.5):
    page = shape.page
    page.mouse.move(*point_in(shape, across))
    expect(page.locator(".hoverlayer text").first).to_be_attached()
    with next_page(page):
        page.mouse.down()
        page.mouse.up()


def refresh(page):
    """Let the page's ten seconds pass, and wait for the end of its refresh."""
    page.evaluate(
        """() => new Promise((done) => {
          document.getElementById("refresher")
            .addEventListener("htmx:finally:request", () => done(), { once: true });
          tenSecondsPass();
        })"""
    )
