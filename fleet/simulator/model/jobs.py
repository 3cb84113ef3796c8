"""Vertex AI custom jobs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from fleet.simulator.cloud import Listing
from fleet.simulator.job_filter import JobFilter
from fleet.simulator.model.clock import MINUTE
from fleet.simulator.model.lustre import Lustre
from fleet.simulator.model.secret import SECRET_MARKER
from fleet.simulator.model.site import Site
from fleet.simulator.wire import Json, encode, int64, timestamp

# Each state that a job passes through, with the seconds from its creation to that state.
Course = tuple[tuple[str, int], ...]

QUEUED: Course = (("QUEUED", 0),)
PENDING: Course = (*QUEUED, ("PENDING", MINUTE))
RUNNING: Course = (*PENDING, ("RUNNING", 3 * MINUTE))
FIRST_JOB_ID = 7_468_771_114_961_000_000

_ERRORS = {
    "FAILED": {"code": 3, "message": "The replica workerpool0-0 exited with a non-zero status."},
    "CANCELLED": {"code": 1, "message": "CANCELED"},
}


@dataclass(frozen=True)
class Job:
    site: Site
    number: int
    purpose: str
    created: int
    course: Course
    lustre: Lustre | None

    @property
    def id(self) -> str:
        return str(FIRST_JOB_ID + self.number)

    def state(self, now: int) -> str:
        return f"JOB_STATE_{self._course_until(now)[-1][0]}"

    def encode(self, now: int) -> bytes:
        return _encode_job(self, self._course_until(now))

    def _course_until(self, now: int) -> Course:
        return self.course[:1] + tuple(s for s in self.course[1:] if self.created + s[1] <= now)


class Jobs(Protocol):
    """The custom jobs of one region."""

    def listing(self, now: int, job_filter: JobFilter) -> Listing: ...

    def get(self, job_id: str, now: int) -> bytes | None: ...


@dataclass(frozen=True)
class FewJobs:
    """Few enough to look at each of them for every request."""

    planned_by: Callable[[int], list[Job]]

    def listing(self, now: int, job_filter: JobFilter) -> Listing:
        jobs = self.planned_by(now)
        return [job.encode(now) for job in jobs if job_filter(job.state(now)) <= job.created <= now]

    def get(self, job_id: str, now: int) -> bytes | None:
        jobs = self.planned_by(now)
        return next((j.encode(now) for j in jobs if j.id == job_id and j.created <= now), None)


@lru_cache(maxsize=4096)
def _encode_job(job: Job, course: Course) -> bytes:
    state = course[-1][0]
    reached = {name: timestamp(job.created + seconds) for name, seconds in course}
    workers = job.number % 4
    return encode(
        {
            "name": f"{job.site.vertex_parent}/customJobs/{job.id}",
            "displayName": f"{job.purpose}-{job.number}",
            "labels": {"purpose": job.purpose},
            "state": f"JOB_STATE_{state}",
            "error": _ERRORS.get(state),
            "createTime": timestamp(job.created),
            "startTime": reached.get("RUNNING"),
            "updateTime": reached[state],
            "endTime": state in ("SUCCEEDED", "FAILED", "CANCELLED") and reached[state],
            "jobSpec": {
                "network": f"projects/{job.site.project_number}/global/networks/gpu",
                "workerPoolSpecs": [_pool(job, 1), _pool(job, workers) if workers else {}],
                "scheduling": {
                    "timeout": "604800s" if workers else "259200s",
                    "restartJobOnWorkerRestart": workers > 0,
                    "disableRetries": workers == 3,
                },
            },
        }
    )


def _pool(job: Job, replicas: int) -> Json:
    return {
        "replicaCount": int64(replicas),
        "machineSpec": {
            "machineType": "a3-highgpu-8g",
            "acceleratorType": "NVIDIA_H100_80GB",
            "acceleratorCount": 8,
        },
        "diskSpec": {"bootDiskType": "pd-ssd", "bootDiskSizeGb": 200},
        "containerSpec": {
            "imageUri": f"us-docker.pkg.dev/{job.site.project}/images/{job.purpose}:latest",
            "args": [f"--api-key={SECRET_MARKER}"],
            "env": [{"name": "REGISTRY_TOKEN", "value": SECRET_MARKER}],
        },
        "lustreMounts": job.lustre and [_mount(job.lustre)],
    }


def _mount(lustre: Lustre) -> Json:
    return {
        "instanceIp": lustre.address,
        "filesystem": lustre.filesystem,
        "volumeHandle": f"{lustre.id}-volume",
        "mountPoint": lustre.id,
    }
