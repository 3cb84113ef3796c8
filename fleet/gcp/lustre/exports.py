from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, field

from fleet.domain.feeds import Api
from fleet.domain.lustre import ExportFacts
from fleet.domain.names import bucket_name
from fleet.domain.operations import OperationState
from fleet.domain.wording import counted
from fleet.gcp.methods import Method
from fleet.gcp.wire import Count, Id, Message, Name, Page, RpcStatus, Time, operation_state, text


class _Path(Message):
    path: str = ""
    uri: Annotated[str, Meta(max_length=1500)] = ""


class _Counters(Message):
    bytes_copied_count: Count = 0
    objects_copied_count: Count = 0
    objects_skipped_count: Count = 0
    objects_failed_count: Count = 0


class _ErrorSummary(Message):
    error_code: Id | int = ""
    error_count: Count = 0


class _Transfer(Message):
    source_lustre_path: _Path = field(default_factory=_Path)
    destination_gcs_path: _Path = field(default_factory=_Path)
    counters: _Counters = field(default_factory=_Counters)
    error_summaries: tuple[_ErrorSummary, ...] = ()


class _Metadata(Message):
    type: str = field(name="@type", default="")
    target: Id = ""
    create_time: Time | None = None
    end_time: Time | None = None
    operation_metadata: _Transfer = field(default_factory=_Transfer)


class _Operation(Message):
    name: Name
    done: bool = False
    error: RpcStatus | None = None
    metadata: _Metadata = field(default_factory=_Metadata)


class OperationPage(Page):
    operations: tuple[_Operation, ...] = ()


def _exports(page: OperationPage) -> Iterator[ExportFacts]:
    for operation in page.operations:
        metadata = operation.metadata
        if not metadata.type.endswith("ExportDataMetadata") or not metadata.create_time:
            continue
        transfer = metadata.operation_metadata
        counters, summaries = transfer.counters, transfer.error_summaries
        failed = counters.objects_failed_count or sum(each.error_count for each in summaries)
        state = operation_state(operation.done, operation.error)
        errors = [operation.error.summary] if operation.error else []
        if failed:
            codes = ", ".join(str(each.error_code) for each in summaries)
            errors.append(f"{counted(failed, 'object')} failed" + (f" ({codes})" if codes else ""))
        yield ExportFacts(
            name=operation.name,
            lustre=metadata.target,
            # An export can end without an error and still have left objects behind.
            state=OperationState.FAILED if failed and state is OperationState.SUCCEEDED else state,
            started_at=metadata.create_time,
            ended_at=metadata.end_time,
            path=text(transfer.source_lustre_path.path),
            bucket=bucket_name(transfer.destination_gcs_path.uri),
            destination=transfer.destination_gcs_path.uri,
            bytes_copied=counters.bytes_copied_count,
            objects_copied=counters.objects_copied_count,
            objects_skipped=counters.objects_skipped_count,
            objects_failed=failed,
            error=text("; ".join(filter(None, errors))),
        )


def _read(pages: Iterable[OperationPage], parent: str) -> list[ExportFacts]:
    return [export for page in pages for export in _exports(page)]


LIST = Method(
    Api.LUSTRE, "projects/*/locations/*/operations", "lustre.operations.list", OperationPage, _read
)
