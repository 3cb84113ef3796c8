from typing import Annotated

from django.utils import timezone

from fleet.actions.action import Input, action, audit
from fleet.auth.tokens import digest, new_secret
from fleet.domain.errors import UserError
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import AnyCase, Moment, Title
from fleet.queries.lookups import found
from fleet.store.models import Token


class TokenInput(Input):
    name: Title
    role: Annotated[Role, AnyCase] = Role.VIEWER
    expires_at: Moment | None = None


@action(Role.ADMIN)
def create_token(actor: Actor, given: TokenInput) -> tuple[Token, str]:
    """Returns the secret, which is stored only as a digest."""
    if given.expires_at and given.expires_at <= timezone.now():
        raise UserError("The expiry is in the past.")
    secret = new_secret()
    token = Token.objects.create(digest=digest(secret), **dict(given))
    audit(actor, "created token", token.name, token.role)
    return token, secret


@action(Role.ADMIN)
def revoke_token(actor: Actor, pk: int) -> None:
    token = found(Token.objects.filter(pk=pk, revoked_at=None), "active token")
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    audit(actor, "revoked token", token.name)
