from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from django.db import IntegrityError, transaction
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from fleet.domain.errors import UserError
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import explain
from fleet.store.models import AuditEntry

P = ParamSpec("P")
ResultT = TypeVar("ResultT")


class Input(BaseModel):
    """What an action is given, checked in one way for forms, REST and commands."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """None is a value that was not given."""
        try:
            return cls.model_validate({k: v for k, v in values.items() if v is not None})
        except ValidationError as error:
            raise UserError(explain(error)) from None


def one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"use one of {', '.join(names)}")
        return name

    return AfterValidator(check)


@dataclass(frozen=True)
class Action(Generic[P, ResultT]):
    """Pages and routes read `role` from here, to refuse before they look at the request's body."""

    role: Role
    perform: Callable[Concatenate[Actor, P], ResultT]

    def __call__(self, actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> ResultT:
        actor.require(self.role)
        try:
            with transaction.atomic():
                return self.perform(actor, *args, **kwargs)
        except IntegrityError as error:
            # On Postgres, both requests of a double click can find a name free.
            raise UserError("Another change was made at the same moment. Look again.") from error


def action(role: Role) -> Callable[[Callable[Concatenate[Actor, P], ResultT]], Action[P, ResultT]]:
    return lambda perform: Action(role, perform)


def audit(actor: Actor, did: str, subject: str, detail: str = "") -> None:
    AuditEntry.objects.create(actor=actor.name, action=did, subject=subject, detail=detail)
