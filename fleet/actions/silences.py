from datetime import timedelta
from typing import Annotated

from django.utils import timezone
from pydantic import Field, StringConstraints

from fleet.actions.action import action, audit
from fleet.actions.rules import ScopeInput
from fleet.domain import scopes
from fleet.domain.errors import UserError
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import Moment, RowId, Text
from fleet.queries.lookups import found
from fleet.store.models import Rule, Silence
from fleet.store.pulses import evaluate_soon


class SilenceInput(ScopeInput):
    comment: Annotated[Text, StringConstraints(min_length=1, max_length=500)]
    rule: RowId | None = None
    maintenance: bool = Field(False, description="Report the time out within it as planned.")
    starts_at: Moment | None = Field(None, description="Now, by default.")
    ends_at: Moment | None = None
    hours: float | None = Field(None, gt=0, le=366 * 24, description="In place of `ends_at`.")


@action(Role.OPERATOR)
def create_silence(actor: Actor, given: SilenceInput) -> Silence:
    now = timezone.now()
    starts_at = given.starts_at or now
    ends_at = given.ends_at or starts_at + timedelta(hours=given.hours or 0)
    if ends_at <= starts_at:
        raise UserError("Give `ends_at` after the start, or `hours`.")
    if ends_at <= now and not given.maintenance:
        raise UserError("That time is over. Only a maintenance window can be declared afterwards.")
    if given.rule and given.maintenance:
        raise UserError("A maintenance window covers every rule, so it cannot name one.")
    silence = Silence.objects.create(
        **given.model_dump(exclude={"rule", "hours", "starts_at", "ends_at"}),
        rule=found(Rule.objects.filter(pk=given.rule), "rule") if given.rule else None,
        starts_at=starts_at,
        ends_at=ends_at,
        author=actor.name,
    )
    detail = f"{starts_at:%Y-%m-%d %H:%M} to {ends_at:%Y-%m-%d %H:%M} UTC: {given.comment}"
    audit(actor, f"created {_noun(silence)}", scopes.describe(silence), detail)
    evaluate_soon()
    return silence


@action(Role.OPERATOR)
def end_silence(actor: Actor, pk: int) -> None:
    """One that is in force ends now, and keeps its past. Any other is deleted."""
    silence, now = found(Silence.objects.filter(pk=pk), "silence"), timezone.now()
    in_force = silence.starts_at <= now < silence.ends_at
    if in_force:
        Silence.objects.filter(pk=pk).update(ends_at=now)
    else:
        silence.delete()
    did = f"{'ended' if in_force else 'deleted'} {_noun(silence)}"
    audit(actor, did, scopes.describe(silence), silence.comment)
    evaluate_soon()


def _noun(silence: Silence) -> str:
    return "maintenance window" if silence.maintenance else "silence"
