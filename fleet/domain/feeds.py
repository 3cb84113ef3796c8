"""A feed is one listing of a project. These rules say how it is doing and when to poll it next."""

from datetime import timedelta
from enum import Enum, StrEnum, auto

from msgspec import Struct

# Where training clusters were offered in August 2026. These are polled even when Vertex AI's own
# list of locations is refused.
TRAINING_REGIONS = (
    "asia-south2",
    "asia-southeast1",
    "europe-north1",
    "europe-west1",
    "europe-west4",
    "us-central1",
    "us-east1",
    "us-east4",
    "us-east5",
    "us-south1",
    "us-west1",
    "us-west4",
)


class Api(StrEnum):
    DIRECTOR = "hypercomputecluster"
    VERTEX = "aiplatform"
    LUSTRE = "lustre"

    @property
    def label(self) -> str:
        labels = {Api.DIRECTOR: "Cluster Director", Api.VERTEX: "Vertex AI"}
        return labels.get(self, "Managed Lustre")

    @property
    def service(self) -> str:
        return f"{self}.googleapis.com"


class FeedKind(StrEnum):
    DIRECTOR_LOCATIONS = "hypercomputecluster.locations"
    DIRECTOR_CLUSTERS = "hypercomputecluster.clusters"
    DIRECTOR_NODES = "hypercomputecluster.nodes"
    DIRECTOR_OPERATIONS = "hypercomputecluster.operations"
    VERTEX_LOCATIONS = "aiplatform.locations"
    TRAINING_CLUSTERS = "aiplatform.clusters"
    TRAINING_NODES = "aiplatform.nodes"
    TRAINING_OPERATIONS = "aiplatform.operations"
    JOBS = "aiplatform.jobs"
    LUSTRE_INSTANCES = "lustre.instances"
    LUSTRE_OPERATIONS = "lustre.operations"

    @property
    def api(self) -> Api:
        return Api(self.partition(".")[0])

    @property
    def noun(self) -> str:
        return self.partition(".")[2]

    @property
    def label(self) -> str:
        return f"{self.api.label} {self.noun}"


class Health(StrEnum):
    FAILING = "failing"
    STALE = "stale"
    PENDING = "pending"
    OK = "ok"
    NOT_ENABLED = "not_enabled"


class Problem(StrEnum):
    SERVICE_DISABLED = "service_disabled"
    NOT_OFFERED = "not_offered"
    PERMISSION_DENIED = "permission_denied"
    NO_SUCH_PROJECT = "no_such_project"
    CREDENTIALS = "credentials"
    QUOTA = "quota"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    PARTIAL = "partial"
    MALFORMED = "malformed"
    INTERNAL = "internal"


class Failure(Struct, frozen=True):
    problem: Problem
    cause: str
    remedy: str
    retry_after: float = 0

    def health(self, *, expected_to_work: bool) -> Health:
        """An API that was never there is calm. One that worked and now refuses is a failure."""
        absent = self.problem in (Problem.SERVICE_DISABLED, Problem.NOT_OFFERED)
        return Health.NOT_ENABLED if absent and not expected_to_work else Health.FAILING


class Pace(Enum):
    AT_ONCE = auto()
    QUICK = auto()
    NORMAL = auto()
    SLOW = auto()


QUICK_SECONDS = 10
SLOW_INTERVALS = 5
LONGEST_RETRY_SECONDS = 60
LONGEST_REQUESTED_SECONDS = 3600


def poll_delay(pace: Pace, interval: int) -> timedelta:
    seconds = {
        Pace.AT_ONCE: 0,
        Pace.QUICK: min(interval, QUICK_SECONDS),
        Pace.NORMAL: interval,
        Pace.SLOW: interval * SLOW_INTERVALS,
    }
    return timedelta(seconds=seconds[pace])


def retry_delay(failure: Failure, failures: int, interval: int) -> timedelta:
    """Doubles with each failure in a row, up to a minute, unless Google asked for longer."""
    doubled = 2 ** min(failures, 6)
    seconds = 5 * doubled if failure.problem is Problem.QUOTA else min(2 * doubled, interval)
    requested = min(failure.retry_after, LONGEST_REQUESTED_SECONDS)
    return timedelta(seconds=max(min(seconds, LONGEST_RETRY_SECONDS), requested))
