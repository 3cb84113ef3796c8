"""The demo, started at a fixed moment, since its everyday faults follow the date."""

import os
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx

from tests.support.processes import Installation, eventually

DEMO_START = datetime(2026, 3, 4, 14, tzinfo=UTC)
"""A Wednesday."""

_SHIFTED_CLOCK = Path(__file__).parents[1] / "processes" / "shifted_clock"


@contextmanager
def running_demo(folder):
    offset = folder / "offset"
    offset.write_text(str(round(DEMO_START.timestamp() - time.time())))
    paths = os.pathsep.join(filter(None, [str(_SHIFTED_CLOCK), os.environ.get("PYTHONPATH")]))
    with Installation(folder, PYTHONPATH=paths, CLOCK_OFFSET_FILE=str(offset)) as fleet:
        fleet.serve("demo")
        # Pages are served before the worker is first heard from.
        eventually(lambda: "The data is current" in httpx.get(fleet.url, timeout=30).text)
        yield fleet.url
