from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from ninja import Router

from fleet.actions.prices import PriceInput, set_prices
from fleet.api.access import needs
from fleet.api.lists import DONE, ERRORS, add_list, documented
from fleet.api.workbooks import workbook_response
from fleet.auth.requests import actor_of
from fleet.domain.availability import AvailabilityRow
from fleet.queries.availability import PriceRow, ReportFilter, list_availability, list_prices
from fleet.queries.filters import Filter
from fleet.queries.history import bounds
from fleet.queries.method import METHOD, Definition
from fleet.queries.outages import OutageFilter, OutageRow, list_outages
from fleet.queries.paging import every_page
from fleet.queries.retention import is_pruned
from fleet.queries.selection import select
from fleet.store.snapshot import snapshot

router = Router(tags=["reports"])

add_list(
    router,
    "/reports/availability",
    "Availability",
    ReportFilter,
    AvailabilityRow,
    list_availability,
)
add_list(router, "/outages", "The outage ledger", OutageFilter, OutageRow, list_outages)
add_list(router, "/prices", "Prices per node-hour", Filter, PriceRow, list_prices)


@router.get(
    "/reports/workbook", response={200: bytes, **ERRORS}, openapi_extra=documented(ReportFilter)
)
@snapshot()
def workbook(request: HttpRequest) -> HttpResponseBase:
    """An XLSX file with the summary, clusters, nodes, outages and method."""
    matching, now = ReportFilter.parse(request.GET), timezone.now()
    window = matching.window(now)
    pinned, end = matching.pinned(now), min(window.end or now, now)
    outages = OutageFilter(**pinned.model_dump(exclude={"by"}))
    about = [
        Definition("From", window.start.isoformat() if window.start else "The first poll"),
        Definition("To", end.isoformat(timespec="seconds")),
        Definition("Filter", matching.as_query(by=None) or "None"),
    ]
    sheets = {"Summary": "fleet", "Clusters": "cluster", "Nodes": "node"}
    if is_pruned(bounds(window, select(matching, now))[0]):
        del sheets["Nodes"]
        about.append(Definition("Nodes", "Left out: some of their detail has been pruned."))
    levels = {
        title: (
            AvailabilityRow,
            every_page(list_availability, pinned.model_copy(update={"by": by}), now),
        )
        for title, by in sheets.items()
    }
    return workbook_response(
        "availability",
        {
            **levels,
            "Outages": (OutageRow, every_page(list_outages, outages, now)),
            "Method": (Definition, [about, METHOD]),
        },
    )


@router.put("/prices", auth=needs(set_prices.role), response=DONE)
def put_price(request: HttpRequest, body: PriceInput) -> HttpResponse:
    set_prices(actor_of(request), [body])
    return HttpResponse(status=204)
