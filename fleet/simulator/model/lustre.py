"""Managed Lustre instances, their export operations, and the schedules behind those."""

import math
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.site import Site
from fleet.simulator.wire import Json, encode, int64, packed, timestamp

_WEEKDAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_EXPORTS_KEPT = 30 * DAY
_OBJECT_BYTES = 24 * 2**20


class Schedule(NamedTuple):
    bucket: str
    time_of_day: int
    days: tuple[str, ...] = ()

    def config(self) -> Json:
        hours, seconds = divmod(self.time_of_day, HOUR)
        return {
            "destinationBucket": self.bucket,
            "daysOfWeek": self.days,
            "startTime": {"hours": hours, "minutes": seconds // MINUTE},
        }

    def recent_runs(self, now: int) -> list[int]:
        latest = now - (now - self.time_of_day) % DAY
        runs = range(latest - _EXPORTS_KEPT + DAY, now + 1, DAY)
        days = self.days or _WEEKDAYS
        return [run for run in runs if _WEEKDAYS[time.gmtime(run).tm_wday] in days]


@dataclass(frozen=True, eq=False)
class Lustre:
    site: Site
    id: str
    address: str
    created: int
    capacity_gib: int = 36_000
    exported_on: Schedule | None = None
    exports_fail_from: float = math.inf
    exports_stop_from: float = math.inf
    maintenance: int | None = None
    repair_reason: str = ""

    @property
    def name(self) -> str:
        return f"projects/{self.site.project}/locations/{self.site.zone}/instances/{self.id}"

    @property
    def name_by_number(self) -> str:
        return self.name.replace(self.site.project, str(self.site.project_number), 1)

    @property
    def filesystem(self) -> str:
        return self.id.replace("-", "")[-8:]

    def encode(self, now: int) -> bytes:
        instance: Json = {
            "name": self.name,
            "uid": self.site.uid(self.id),
            "filesystem": self.filesystem,
            "mountPoint": f"{self.address}@tcp:/{self.filesystem}",
            "network": self.site.network["network"],
            "capacityGib": int64(self.capacity_gib),
            "perUnitStorageThroughput": "500",
            "state": "REPAIRING" if self.repair_reason else "ACTIVE",
            "stateReason": self.repair_reason,
            "labels": {"env": "prod"},
            "createTime": timestamp(self.created),
            "updateTime": timestamp(self.created),
        }
        if self.maintenance and now < (end := self.maintenance + 4 * HOUR):
            instance["upcomingMaintenanceSchedule"] = {
                "startTime": timestamp(self.maintenance),
                "endTime": timestamp(end),
            }
        return encode(instance)

    def operations(self, now: int) -> list[bytes]:
        if self.exported_on is None:
            return []
        return [
            _encode_export(self, self.exported_on.bucket, run, min(now, run + HOUR))
            for run in self.exported_on.recent_runs(now)
            if self.created <= run < self.exports_stop_from
        ]


@lru_cache(maxsize=32_768)
def _encode_export(lustre: Lustre, bucket: str, start: int, now: int) -> bytes:
    site = lustre.site
    changed = int(2_000 + 18_000 * site.chance(lustre.id, start))
    end = start + 5 * MINUTE + changed // 10
    done = now >= end
    failed = changed // 200 if done and start >= lustre.exports_fail_from else 0
    copied = (changed - failed) * (min(now, end) - start) // (end - start)
    skipped = lustre.capacity_gib * 20
    error = {
        "errorCode": "PERMISSION_DENIED",
        "errorCount": int64(failed),
        "errorLogEntries": [{"uri": "/restricted/shard-0007", "errorDetails": ["Cannot be read"]}],
    }
    metadata = {
        "apiVersion": "v1",
        "verb": "exportData",
        "target": lustre.name,
        "createTime": timestamp(start),
        "endTime": done and timestamp(end),
        "operationMetadata": {
            "transferType": "EXPORT",
            "sourceLustrePath": {"path": "/"},
            "destinationGcsPath": {"uri": f"gs://{bucket}/{lustre.id}/"},
            "counters": _counters(skipped + changed, Skipped=skipped, Copied=copied, Failed=failed),
            "errorSummaries": failed and [error],
        },
    }
    operation_id = f"operation-{start}000-{site.number(lustre.id):x}"
    return encode(
        {
            "name": f"projects/{site.project}/locations/{site.zone}/operations/{operation_id}",
            "metadata": packed("cloud.lustre.v1.ExportDataMetadata", metadata),
            "done": done,
            "response": done and packed("cloud.lustre.v1.ExportDataResponse", {}),
        }
    )


def _counters(found: int, **outcomes: int) -> Json:
    counters = {"foundObjectsCount": int64(found), "bytesFoundCount": int64(found * _OBJECT_BYTES)}
    for outcome, objects in outcomes.items():
        counters[f"objects{outcome}Count"] = int64(objects)
        counters[f"bytes{outcome}Count"] = int64(objects * _OBJECT_BYTES)
    return counters
