"""Keeps memory cheap to look after, and flat in a process that runs for months."""

import ctypes
import gc
import platform
from threading import Event, Thread

_M_ARENA_MAX = -8
_SWEEP_SECONDS = 10


def settle() -> None:
    """Call once all is imported. By default, scanning for cycles takes half of a large export."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


def keep_flat() -> None:
    """Call before any thread starts, in a process that will not fork."""
    # glibc gives threads heaps of their own, and each keeps the most that it ever held. Python's
    # threads take turns anyway, so they may as well reuse what the others have freed.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    Thread(target=_sweep_forever, name="sweeper", daemon=True).start()


def _sweep_forever() -> None:
    """Python counts objects, not bytes, so a few cycles that hold whole listings can wait hours."""
    while not Event().wait(_SWEEP_SECONDS):
        gc.collect()
