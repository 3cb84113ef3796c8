import re
from collections.abc import Iterable

from msgspec import field

from fleet.domain.feeds import Api
from fleet.domain.operations import OperationFacts
from fleet.gcp.methods import Method
from fleet.gcp.wire import Id, Message, Name, Page, RpcStatus, Time, operation_state, text

_VERB = re.compile(r"(\w*)ModelDevelopmentCluster")
_CLUSTER = re.compile(r"projects/[^/]+/locations/[^/]+/modelDevelopmentClusters/[^/]+")


class _Times(Message):
    create_time: Time | None = None
    update_time: Time | None = None


class _Metadata(Message):
    type: str = field(name="@type", default="")
    generic_metadata: _Times = field(default_factory=_Times)
    progress_message: str = ""


class _Response(Message):
    name: Id = ""


class _Operation(Message):
    name: Name
    done: bool = False
    error: RpcStatus | None = None
    metadata: _Metadata = field(default_factory=_Metadata)
    response: _Response = field(default_factory=_Response)


class OperationPage(Page):
    operations: tuple[_Operation, ...] = ()


def _facts(operation: _Operation) -> OperationFacts | None:
    """None for the region's other Vertex AI operations, which share this listing."""
    metadata = operation.metadata
    verb = _VERB.search(metadata.type)
    # There is no target field, but the operation's own name or its result may name the cluster.
    target = _CLUSTER.match(operation.name) or _CLUSTER.match(operation.response.name)
    if not verb and not target:
        return None
    kind = verb[1] if verb else metadata.type.rpartition(".")[2].removesuffix("OperationMetadata")
    return OperationFacts(
        name=operation.name,
        state=operation_state(operation.done, operation.error),
        verb=kind.lower(),
        target=target[0] if target else "",
        error=operation.error.summary if operation.error else "",
        message=text(metadata.progress_message),
        created_at=metadata.generic_metadata.create_time,
        ended_at=metadata.generic_metadata.update_time if operation.done else None,
    )


def _read(pages: Iterable[OperationPage], parent: str) -> list[OperationFacts]:
    return [facts for page in pages for each in page.operations if (facts := _facts(each))]


LIST = Method(
    Api.VERTEX,
    "projects/*/locations/*/operations",
    "aiplatform.operations.list",
    OperationPage,
    _read,
)
