from dataclasses import dataclass
from datetime import datetime

from fleet.domain.feeds import Pace
from fleet.domain.names import in_project, name_part
from fleet.store.models import Cluster, Feed, Source


@dataclass(frozen=True)
class Poll:
    """One complete listing of a feed, live or replayed, about to be written."""

    feed: Feed
    source: Source
    at: datetime
    """When the listing began. Changes are dated by this."""
    until: datetime
    interval: int

    @property
    def location(self) -> str:
        return name_part(self.feed.parent, "locations")

    def is_overtaken(self, cluster: Cluster) -> bool:
        """Whether a newer listing is stored. One far in the future was left by a clock step."""
        stored = cluster.observed_at
        if stored is None or stored <= self.at:
            return False
        return stored <= self.until or not cluster.is_stale(self.until)

    def own_name(self, name: str) -> str:
        """A listed resource's name with the project's id. Vertex AI thereby reveals its number."""
        number = name_part(name, "projects")
        if number.isdecimal() and number != self.source.number:
            self.source.number = number
            self.source.save(update_fields=["number"])
        return in_project(name, self.source.project)


@dataclass(frozen=True)
class Outcome:
    items: int
    pace: Pace

    @classmethod
    def slow_if_empty(cls, items: int) -> "Outcome":
        return cls(items, Pace.NORMAL if items else Pace.SLOW)
