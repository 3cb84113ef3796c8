from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router, Schema

from fleet.actions import destinations, rules, silences
from fleet.api.access import needs
from fleet.api.lists import ERRORS, add_command, add_list, json_response
from fleet.auth.requests import actor_of
from fleet.domain.notices import AlertRow
from fleet.queries import alerts
from fleet.queries.filters import Filter, RowId

router = Router(tags=["alerts"])


class NewDestination(Schema):
    id: int
    secret: str | None
    """A webhook's signing secret, shown only this once."""


add_list(router, "/alerts", "Alerts", alerts.AlertFilter, AlertRow, alerts.list_alerts)
add_list(router, "/rules", "Rules", Filter, alerts.RuleRow, alerts.list_rules)
add_list(
    router,
    "/silences",
    "Silences and maintenance windows",
    Filter,
    alerts.SilenceRow,
    alerts.list_silences,
)
add_list(
    router, "/destinations", "Destinations", Filter, alerts.DestinationRow, alerts.list_destinations
)
add_list(
    router,
    "/deliveries",
    "The delivery log",
    alerts.DeliveryFilter,
    alerts.DeliveryRow,
    alerts.list_deliveries,
)

add_command(router, "POST", "/alerts/{pk}/acknowledge", rules.acknowledge)
add_command(router, "DELETE", "/rules/{pk}", rules.delete_rule)
add_command(router, "DELETE", "/silences/{pk}", silences.end_silence)
add_command(router, "DELETE", "/destinations/{pk}", destinations.delete_destination)
add_command(router, "POST", "/destinations/{pk}/test", destinations.send_test)
add_command(router, "POST", "/deliveries/{pk}/redeliver", destinations.redeliver)


@router.post("/rules", auth=needs(rules.save_rule.role), response={201: alerts.RuleRow, **ERRORS})
def add_rule(request: HttpRequest, body: rules.RuleInput) -> HttpResponse:
    return json_response(alerts.rule_row(rules.save_rule(actor_of(request), body)), 201)


@router.put(
    "/rules/{pk}", auth=needs(rules.save_rule.role), response={200: alerts.RuleRow, **ERRORS}
)
def replace_rule(request: HttpRequest, pk: RowId, body: rules.RuleInput) -> HttpResponse:
    return json_response(alerts.rule_row(rules.save_rule(actor_of(request), body, pk)))


@router.post(
    "/silences",
    auth=needs(silences.create_silence.role),
    response={201: alerts.SilenceRow, **ERRORS},
)
def add_silence(request: HttpRequest, body: silences.SilenceInput) -> HttpResponse:
    silence = silences.create_silence(actor_of(request), body)
    return json_response(alerts.silence_row(silence, timezone.now()), 201)


@router.post(
    "/destinations",
    auth=needs(destinations.create_destination.role),
    response={201: NewDestination, **ERRORS},
)
def add_destination(request: HttpRequest, body: destinations.DestinationInput) -> HttpResponse:
    destination, secret = destinations.create_destination(actor_of(request), body)
    return json_response({"id": destination.pk, "secret": secret}, 201)
