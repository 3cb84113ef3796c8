"""The overview in Chromium, on a cold cache."""

from statistics import median
from typing import Any

from django.conf import settings

from benchmarks.cloud import simulated
from benchmarks.harness import Results
from benchmarks.history import poll_with_history
from benchmarks.reading import browser
from benchmarks.workers import serving
from tests.browser.driving import chromium

_FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0].startTime"
_CHARTED = "() => document.querySelectorAll('.chart .trace').length && performance.now()"


def overview(**shape: Any) -> Results:
    with simulated(**shape) as cloud:
        poll_with_history(cloud, days=2)
    session = browser().cookies[settings.SESSION_COOKIE_NAME]
    loads = []
    with serving() as url, chromium() as launched:
        for _ in range(5):
            context = launched.new_context()
            context.add_cookies([{"name": session.key, "value": session.value, "url": url}])
            page = context.new_page()
            page.goto(url, wait_until="commit")
            charted = page.wait_for_function(_CHARTED).json_value()
            loads.append((page.evaluate(_FIRST_PAINT), charted))
            context.close()
    readable, charted = (median(each) / 1000 for each in zip(*loads, strict=True))
    return {
        "Overview readable in Chromium, s": readable,
        "Overview charted in Chromium, s": charted,
    }
