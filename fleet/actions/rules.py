import re
from typing import Annotated, Any

from django.utils import timezone
from pydantic import AfterValidator, Field

from fleet.actions.action import Input, action, audit, one_of
from fleet.alerts.announcements import close_alerts
from fleet.alerts.conditions import CONDITIONS
from fleet.domain import scopes
from fleet.domain.errors import UserError
from fleet.domain.notices import AlertState, Severity
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import (
    AnyCase,
    Project,
    RowId,
    Several,
    Text,
    Title,
    Word,
    canonical_name,
)
from fleet.queries.lookups import found
from fleet.store.models import Alert, Delivery, Destination, Rule
from fleet.store.pulses import evaluate_soon

Seconds = Annotated[int, Field(ge=0, le=30 * 86_400)]


def _single(text: str) -> str:
    """A list would match nothing, and nobody would notice until an alert was missed."""
    if re.search(r",|[^\s=:]\s+[^\s=:]", text):
        raise ValueError("give only one")
    return text


Single = AfterValidator(_single)


class ScopeInput(Input):
    project: Annotated[Project, Single] = ""
    cluster: Annotated[Text, Single, AfterValidator(canonical_name)] = ""
    label: Annotated[Word, Single] = Field(
        "", description="A cluster label, as `key` or `key=value`."
    )
    nodeset: Annotated[Word, Single] = ""


class RuleInput(ScopeInput):
    id: int | None = Field(None, description="Ignored, so that a rule can be sent back as read.")
    name: Title
    condition: Annotated[Word, one_of(CONDITIONS)] = Field(examples=list(CONDITIONS))
    threshold: float | None = Field(None, ge=0, le=1e6, description="The condition has a default.")
    severity: Annotated[Severity, AnyCase] = Severity.WARNING
    ignore_expected: bool = Field(False, description="Ignore spot preemption and power saving.")
    for_seconds: Seconds = 0
    keep_firing_seconds: Seconds = 0
    remind_seconds: Seconds = Field(0, description="0 for no reminders.")
    enabled: bool = True
    destinations: Annotated[list[RowId], Several] = Field([], max_length=100)

    def columns(self) -> dict[str, Any]:
        default = CONDITIONS[self.condition].default_threshold
        threshold = default if self.threshold is None else self.threshold
        return self.model_dump(exclude={"id", "destinations"}) | {"threshold": threshold}

    def as_rule(self) -> Rule:
        """Unsaved, for a preview."""
        return Rule(**self.columns())


@action(Role.OPERATOR)
def save_rule(actor: Actor, given: RuleInput, pk: int | None = None) -> Rule:
    rule = found(Rule.objects.select_for_update().filter(pk=pk), "rule") if pk else Rule()
    if Rule.objects.filter(name=given.name).exclude(pk=pk or 0).exists():
        raise UserError(f"A rule named “{given.name}” exists already.")
    destinations = Destination.objects.in_bulk(given.destinations)
    if unknown := set(given.destinations) - destinations.keys():
        raise UserError(f"There is no destination with the id {min(unknown)}.")
    # Receivers know an alert by its severity too, so a change of that makes it a new alert.
    if pk and (
        not given.enabled or (rule.condition, rule.severity) != (given.condition, given.severity)
    ):
        close_alerts(rule, timezone.now())
    if pk and rule.name != given.name:
        rule.alerts.filter(resolved_at=None).update(rule_name=given.name)
        # Those that were sent too, since a redelivery must keep its place in the order.
        Delivery.objects.filter(rule_name=rule.name).update(rule_name=given.name)
    for column, value in given.columns().items():
        setattr(rule, column, value)
    rule.save()
    rule.destinations.set(destinations)
    detail = [
        CONDITIONS[rule.condition].describe(rule.threshold),
        f"for {scopes.describe(rule)}",
        rule.severity if rule.enabled else "off",
        f"to {' and '.join(sorted(each.name for each in destinations.values())) or 'nobody'}",
    ]
    audit(actor, "changed rule" if pk else "created rule", rule.name, ", ".join(detail))
    evaluate_soon()
    return rule


@action(Role.OPERATOR)
def delete_rule(actor: Actor, pk: int) -> None:
    rule = found(Rule.objects.select_for_update().filter(pk=pk), "rule")
    close_alerts(rule, timezone.now())
    rule.delete()
    audit(actor, "deleted rule", rule.name)


@action(Role.OPERATOR)
def acknowledge(actor: Actor, pk: int) -> None:
    """Stops the reminders for this alert."""
    alert = found(Alert.objects.filter(pk=pk), "alert")
    if not Alert.objects.filter(pk=pk, state=AlertState.FIRING).update(acknowledged_by=actor.name):
        raise UserError("Only a firing alert can be acknowledged.")
    audit(actor, "acknowledged alert", alert.rule_name, alert.subject)
