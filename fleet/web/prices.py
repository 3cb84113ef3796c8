from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from fleet.actions.prices import PriceInput, set_prices
from fleet.auth.requests import actor_of
from fleet.queries.availability import list_prices
from fleet.queries.filters import Filter
from fleet.queries.paging import every_row
from fleet.web.pages import form, posted


def _price_form(request: HttpRequest) -> dict[str, Any]:
    rows = every_row(list_prices, Filter(), timezone.now())
    typed = request.POST or {row.machine_type: row.per_hour for row in rows}
    return {"prices": [(row.machine_type, typed.get(row.machine_type)) for row in rows]}


@form(set_prices, "reports/prices.html", _price_form)
def prices(request: HttpRequest) -> HttpResponse:
    typed = posted(request)
    given = [
        PriceInput.parse(
            {"machine_type": row.machine_type, "per_hour": typed.get(row.machine_type)}
        )
        for row in every_row(list_prices, Filter(), timezone.now())
    ]
    set_prices(actor_of(request), given)
    messages.success(request, "Saved the prices.")
    return redirect("reports")
