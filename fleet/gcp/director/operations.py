from collections.abc import Iterable
from typing import Any

from msgspec import field

from fleet.domain.feeds import Api
from fleet.domain.operations import OperationFacts, Step, StepState
from fleet.gcp.methods import Method
from fleet.gcp.wire import Id, Message, Name, Page, RpcStatus, Time, enum_name, operation_state

_STEP_STATES = ("STATE_UNSPECIFIED", "WAITING", "IN_PROGRESS", "DONE")
_RESOURCE_KEYS = ("nodesets", "partitions", "network", "lustre", "filestore", "bucket")


class _Progress(Message):
    """A step is its state and one key that names its kind, and new kinds appear unannounced."""

    steps: tuple[dict[str, Any], ...] = ()

    def __post_init__(self) -> None:
        self.steps = tuple(map(_allowed, self.steps))


def _allowed(step: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {
        kind: {key: detail[key] for key in _RESOURCE_KEYS if key in detail}
        for kind, detail in step.items()
        if isinstance(detail, dict)
    }
    if isinstance(step.get("state"), str | int):
        kept["state"] = step["state"]
    return kept


class _Metadata(Message):
    create_time: Time | None = None
    end_time: Time | None = None
    target: Id = ""
    verb: Id = ""
    progress: _Progress = field(default_factory=_Progress)


class _Operation(Message):
    """Leaves out the response, which holds the whole cluster with its scripts."""

    name: Name
    done: bool = False
    error: RpcStatus | None = None
    metadata: _Metadata = field(default_factory=_Metadata)


class OperationPage(Page):
    operations: tuple[_Operation, ...] = ()


def _step(step: dict[str, Any]) -> Step:
    kind = next((key for key in step if key != "state"), "")
    named = [each if isinstance(each, list) else [each] for each in step.get(kind, {}).values()]
    state = enum_name(step.get("state", ""), _STEP_STATES)
    return Step(
        kind=kind,
        state=StepState.__members__.get(state, StepState.UNKNOWN),
        resources=tuple(str(name) for names in named for name in names),
    )


def _read(pages: Iterable[OperationPage], parent: str) -> list[OperationFacts]:
    return [
        OperationFacts(
            name=operation.name,
            state=operation_state(operation.done, operation.error),
            verb=operation.metadata.verb,
            target=operation.metadata.target,
            error=operation.error.summary if operation.error else "",
            created_at=operation.metadata.create_time,
            ended_at=operation.metadata.end_time,
            steps=tuple(map(_step, operation.metadata.progress.steps)),
        )
        for page in pages
        for operation in page.operations
    ]


LIST = Method(
    Api.DIRECTOR,
    "projects/*/locations/*/operations",
    "hypercomputecluster.operations.list",
    OperationPage,
    _read,
)
