"""With this folder on PYTHONPATH, a process's wall clock is off by the seconds in a file.

Monotonic time is left alone, as it is when a real clock steps.
"""

import os
import time
from pathlib import Path
from threading import Thread

import time_machine

clock = time_machine.travel(time.time()).start()
applied = 0


def follow():
    global applied
    while True:
        offset = int(Path(os.environ["CLOCK_OFFSET_FILE"]).read_text() or applied)
        if offset != applied:
            clock.shift(offset - applied)
            applied = offset
        time.sleep(0.1)


def start_following():
    Thread(target=follow, daemon=True).start()


start_following()
os.register_at_fork(after_in_child=start_following)
