"""The clusters and node groups that a question is about."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import inf
from typing import Annotated, Literal, get_args

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Greatest
from pydantic import Field

from fleet.domain.errors import UserError
from fleet.domain.scopes import has_label
from fleet.domain.time import MINUTE, to_ms
from fleet.queries.filters import AnyCase, ClusterFilter, Text, Word
from fleet.queries.retention import require_detail
from fleet.store.expressions import among, integer_sum
from fleet.store.models import Cluster, Gap, NodeGroup

UNSET = "-"
"""As a filter's value, matches what has no such attribute."""


class GroupFilter(ClusterFilter):
    label: Text = Field("", description="A cluster label, as `key` or `key=value`.")
    nodeset: Word = ""
    partition: Word = ""
    zone: Word = ""
    machine_type: Word = ""
    provisioning: Word = Field("", description="reserved, spot, on_demand or flex_start.")


_Attribute = Literal["nodeset", "partition", "zone", "machine_type", "provisioning"]
Attribute = Annotated[_Attribute, AnyCase]
GROUP_ATTRIBUTES: tuple[str, ...] = get_args(_Attribute)


def attribute_values(group: NodeGroup, attribute: str) -> list[str]:
    values = group.partitions if attribute == "partition" else [getattr(group, attribute)]
    return [value for value in values if value] or [UNSET]


@dataclass(frozen=True)
class Selection:
    now: datetime
    clusters: dict[int, Cluster]
    groups: dict[int, NodeGroup]
    whole_clusters: bool
    whole_fleet: bool

    @cached_property
    def stale(self) -> set[int]:
        return {pk for pk, cluster in self.clusters.items() if cluster.is_stale(self.now)}

    @cached_property
    def history(self) -> tuple[int, int]:
        """From the first listing until now, or until the last listing if that is later still."""
        now, clusters = to_ms(self.now), self.clusters.values()
        first = min((c.history_start for c in clusters if c.history_start is not None), default=now)
        return first, max([now, *(cluster.history_end or 0 for cluster in clusters)])

    def watch_times(self, time: int) -> dict[int, int]:
        """Each cluster's watch clock at `time`. It stands still during gaps and while stale."""
        later = self.gaps().filter(end__gt=time).values_list("cluster")
        blind_since = dict(later.annotate(ms=integer_sum(F("end") - Greatest("start", time))))
        return {
            pk: (min(time, cluster.history_end or 0) if pk in self.stale else time)
            - (cluster.blind_ms - blind_since.get(pk, 0))
            for pk, cluster in self.clusters.items()
        }

    def blind_at(self, moment: datetime | None) -> set[int]:
        """The clusters whose nodes are unknown at a past moment, or now."""
        if moment is None:
            return self.stale
        time = to_ms(moment)
        if time > self.history[1] + MINUTE:
            raise UserError("Bad value for `at`: that time is in the future.")
        require_detail(time)
        in_gap = self.gaps().filter(start__lt=time, end__gt=time).values_list("cluster", flat=True)
        return {*in_gap, *(pk for pk in self.stale if (self.clusters[pk].history_end or 0) < time)}

    def present_at(self, moment: datetime | None) -> set[int]:
        """The clusters that are live, or whose nodes had been listed by a moment in their life."""
        if moment is None:
            return {pk for pk, cluster in self.clusters.items() if not cluster.ended_at}
        time = to_ms(moment)
        return {
            pk
            for pk, cluster in self.clusters.items()
            if (cluster.history_start or inf) <= time
            and not (cluster.ended_at and (cluster.history_end or 0) <= time)
        }

    def gaps(self) -> QuerySet[Gap]:
        return Gap.objects.filter(among("cluster", self.clusters))

    def holds(self, group_column: str = "group") -> Q:
        """The condition on a model that has a cluster and a group."""
        if self.whole_fleet:
            return Q()
        in_groups = Q() if self.whole_clusters else Q(**{f"{group_column}__in": self.groups})
        return Q(cluster__in=self.clusters) & in_groups

    def cluster_of(self, group: int) -> Cluster:
        return self.clusters[self.groups[group].cluster_id]


def select(matching: GroupFilter, now: datetime) -> Selection:
    """Clusters that have ended are included: they hold no nodes now, but they have a history."""
    found = Cluster.objects.filter(matching.place(), matching.named("name"))
    clusters = {
        cluster.pk: cluster
        for cluster in found.defer("configuration", "mounts")
        if has_label(cluster.labels, matching.label)
    }
    wanted = {name: value for name in GROUP_ATTRIBUTES if (value := getattr(matching, name))}
    groups = {
        group.pk: group
        for group in NodeGroup.objects.filter(among("cluster", clusters))
        if all(
            value in map(str.lower, attribute_values(group, name)) for name, value in wanted.items()
        )
    }
    narrowed = matching.project or matching.location or matching.cluster or matching.label
    return Selection(now, clusters, groups, not wanted, not wanted and not narrowed)
