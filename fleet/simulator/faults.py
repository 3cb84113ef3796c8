"""Ways to make the simulator misbehave, and which request gets which."""

import re
import threading
from dataclasses import dataclass
from typing import Literal, get_args

import msgspec

FaultKind = Literal[
    "unavailable",
    "quota",
    "service_disabled",
    "permission_denied",
    "not_found",
    "html",
    "truncated",
    "empty_body",
    "unreachable",
    "token_loop",
    "empty_page",
    "hang",
    "trickle",
    "disconnect",
    "oversized",
]


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Spoils the requests whose `/host/path?query` contains the regular expression `path`.

    It lets `after` of them through, then strikes `times` times, or until it is cleared.
    `seconds` is the Retry-After of `quota`, and the length of `hang` and `trickle`.
    """

    kind: FaultKind
    path: str = ""
    times: int | None = None
    after: int = 0
    seconds: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(FaultKind):
            raise ValueError(f"kind must be one of {', '.join(get_args(FaultKind))}")
        if min(self.times or 0, self.after, self.seconds or 0) < 0:
            raise ValueError("times, after and seconds cannot be negative")
        try:
            re.compile(self.path)
        except re.error as error:
            raise ValueError(f"path is not a regular expression: {error}") from error


@dataclass
class _Injected:
    fault: Fault
    matches: int = 0

    def strikes(self, target: str) -> bool:
        if not re.search(self.fault.path, target):
            return False
        self.matches += 1
        strike = self.matches - self.fault.after
        return strike > 0 and (self.fault.times is None or strike <= self.fault.times)


class FaultPlan:
    """The injected faults. A request meets them oldest first, until one strikes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._injected: list[_Injected] = []

    def add(self, fault: Fault) -> None:
        with self._lock:
            self._injected.append(_Injected(fault))

    def clear(self) -> None:
        with self._lock:
            self._injected.clear()

    def take(self, target: str) -> Fault | None:
        with self._lock:
            return next((each.fault for each in self._injected if each.strikes(target)), None)
