from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from fleet.actions import destinations as actions
from fleet.auth.requests import actor_of
from fleet.notify.kinds import KINDS
from fleet.queries.alerts import DeliveryFilter, list_deliveries, list_destinations
from fleet.queries.filters import Filter
from fleet.queries.paging import Paging
from fleet.web.pages import button, filter_of, form, page, paging_of, posted

_SHOWN = 200


@page
def destinations(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, DeliveryFilter), timezone.now()
    context = {
        "matching": matching,
        "destinations": list_destinations(Filter(), now, Paging(_SHOWN)).rows,
        "page": list_deliveries(matching, now, paging_of(request)),
    }
    return render(request, "alerts/destinations.html", context)


@form(
    actions.create_destination,
    "alerts/destination.html",
    lambda request: {
        "kinds": KINDS,
        "labels": {name: kind.label for name, kind in KINDS.items()},
        "values": {"default_rules": True},
    },
)
def add(request: HttpRequest) -> HttpResponse:
    given = actions.DestinationInput.parse({"default_rules": False, **posted(request)})
    destination, secret = actions.create_destination(actor_of(request), given)
    if secret:
        context = {"title": f"Signing secret of “{destination.name}”", "secret": secret}
        return render(request, "access/secret.html", context | {"back": "destinations"})
    messages.success(request, f"Added “{destination.name}”. Send it a test.")
    return redirect("destinations")


@button(actions.send_test)
def test(request: HttpRequest, pk: int) -> str:
    actions.send_test(actor_of(request), pk)
    return "A test is on its way. The reply appears in the log below."


@button(actions.delete_destination)
def delete(request: HttpRequest, pk: int) -> str:
    actions.delete_destination(actor_of(request), pk)
    return "Deleted the destination."


@button(actions.redeliver)
def redeliver(request: HttpRequest, pk: int) -> str:
    actions.redeliver(actor_of(request), pk)
    return "The message will be sent again."
