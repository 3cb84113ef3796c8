"""Turns a query into a route. Every list gets the same filters, paging and exports as its page."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from ninja import Router, Schema
from pydantic import Field, create_model

from fleet.actions.action import Action
from fleet.api.access import needs
from fleet.api.exports import as_csv, as_ndjson
from fleet.api.workbooks import workbook_response
from fleet.auth.requests import absolute, actor_of
from fleet.domain.roles import Role
from fleet.queries.filters import AnyCase, Filter, RowId, Text
from fleet.queries.paging import Lister, Paging, every_page
from fleet.store.snapshot import snapshot

FilterT = TypeVar("FilterT", bound=Filter)
RowT = TypeVar("RowT")


class Problem(Schema):
    detail: str


ERRORS: dict[int, Any] = dict.fromkeys((400, 401, 403, 404, 413, 429), Problem)
DONE = {204: None, **ERRORS}


class _Delivery(Filter):
    limit: int = Field(100, ge=1, le=1000)
    cursor: Text = Field("", description="From the `next` link.")
    format: Annotated[Literal["json", "csv", "ndjson", "xlsx"], AnyCase] = Field(
        "json", description="Any but `json` gives every matching row."
    )


def json_response(value: object, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(value), content_type="application/json", status=status)


def add_list(
    router: Router,
    path: str,
    summary: str,
    filter_type: type[FilterT],
    row_type: type[RowT],
    lister: Lister[FilterT, RowT],
    role: Role = Role.VIEWER,
) -> None:
    name = path.strip("/").replace("/", "-")
    rows: Any = list.__class_getitem__(row_type)
    listing = create_model(f"{row_type.__name__}List", items=(rows, ...), next=(str | None, ...))

    def view(request: HttpRequest) -> HttpResponseBase:
        matching = filter_type.parse(request.GET, besides=_Delivery.parameters())
        delivery = _Delivery.parse(request.GET, besides=filter_type.parameters())
        now = timezone.now()
        if delivery.format != "json":
            return _export(name, delivery.format, row_type, every_page(lister, matching, now))
        with snapshot():
            page = lister(matching, now, Paging(delivery.limit, delivery.cursor))
            following = matching.pinned(now) if page.next else matching
        query = following.as_query(limit=delivery.limit, cursor=page.next)
        link = absolute(request, f"{request.path}?{query}") if page.next else None
        return json_response({"items": page.rows, "next": link})

    _route(router, path, summary, view, listing, role, filter_type, _Delivery)


def add_value(
    router: Router,
    path: str,
    summary: str,
    filter_type: type[FilterT],
    value_type: type[RowT],
    query: Callable[[FilterT, datetime], RowT],
) -> None:
    def view(request: HttpRequest) -> HttpResponse:
        with snapshot():
            return json_response(query(filter_type.parse(request.GET), timezone.now()))

    _route(router, path, summary, view, value_type, Role.VIEWER, filter_type)


def add_command(router: Router, method: str, path: str, action: Action[[int], None]) -> None:
    """A route that performs an action on the row that its path names."""

    def view(request: HttpRequest, pk: RowId) -> HttpResponse:
        action(actor_of(request), pk)
        return HttpResponse(status=204)

    name = action.perform.__name__
    router.api_operation(
        [method],
        path,
        summary=name.replace("_", " ").capitalize(),
        description=action.perform.__doc__,
        response=DONE,
        auth=needs(action.role),
        url_name=name,
        operation_id=name,
    )(view)


def documented(*filters: type[Filter]) -> dict[str, Any]:
    """OpenAPI parameters. ninja's own parsing of them would let an unknown filter pass."""
    parameters = []
    for each in filters:
        schema = each.model_json_schema()
        for name, field in schema.get("properties", {}).items():
            parameter = {
                "name": name,
                "in": "query",
                "required": name in schema.get("required", []),
            }
            inlined = _inlined(field, schema.get("$defs", {}))
            parameters.append(
                parameter | {"schema": inlined, "description": field.get("description", "")}
            )
    return {"parameters": parameters}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return definitions[schema["$ref"].rpartition("/")[2]]
    return {key: _inlined(value, definitions) for key, value in schema.items()}


def _route(
    router: Router,
    path: str,
    summary: str,
    view: Callable[[HttpRequest], HttpResponseBase],
    response: type,
    role: Role,
    *filters: type[Filter],
) -> None:
    name = path.strip("/").replace("/", "-")
    router.get(
        path,
        summary=summary,
        response={200: response, **ERRORS},
        auth=needs(role),
        url_name=name,
        operation_id=f"get-{name}",
        openapi_extra=documented(*filters),
    )(view)


def _export(name: str, kind: str, row_type: type, pages: Iterator[list[Any]]) -> HttpResponseBase:
    # The first batch is read now, while a bad filter can still be answered with an error.
    batches = chain([next(pages)], pages)
    if kind == "xlsx":
        return workbook_response(name, {name: (row_type, batches)})
    return StreamingHttpResponse(
        as_csv(row_type, batches) if kind == "csv" else as_ndjson(batches),
        content_type="text/csv; charset=utf-8" if kind == "csv" else "application/x-ndjson",
        headers={"Content-Disposition": f'attachment; filename="{name}.{kind}"'},
    )
