from collections.abc import Callable, Iterable
from dataclasses import dataclass

from fleet.alerts.situation import Finding, Situation
from fleet.store.models import Rule

Check = Callable[[Rule, Situation], Iterable[Finding]]


@dataclass(frozen=True)
class Condition:
    sentence: str
    """With {} where the threshold goes, if it has one."""
    check: Check
    default_threshold: float = 0

    def describe(self, threshold: float | str) -> str:
        return self.sentence.format(threshold if isinstance(threshold, str) else f"{threshold:g}")
