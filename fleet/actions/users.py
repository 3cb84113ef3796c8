from typing import Annotated

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from pydantic import StringConstraints

from fleet.actions.action import Input, action, audit
from fleet.auth.limits import forget_failures
from fleet.auth.setup import is_valid_setup_key
from fleet.domain.errors import NotFoundError, UserError
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import AnyCase, Title
from fleet.store.models import User

Password = Annotated[str, StringConstraints(strip_whitespace=False, max_length=4000)]


class UserInput(Input):
    username: Title
    password: Password | None = None
    """Without one, the user can sign in only through OIDC."""
    role: Annotated[Role, AnyCase] = Role.VIEWER


class UserChange(Input):
    role: Annotated[Role, AnyCase] | None = None
    active: bool | None = None
    password: Password | None = None


class PasswordChange(Input):
    present: Password
    new: Password


@action(Role.ADMIN)
def create_user(actor: Actor, given: UserInput) -> User:
    user = User(username=User.normalize_username(given.username), role=given.role)
    if User.objects.filter(username=user.username).exists():
        raise UserError(f"A user named “{user.username}” exists already.")
    _set_password(user, given.password)
    user.save()
    audit(actor, "created user", user.username, user.role)
    return user


@transaction.atomic
def create_first_admin(key: str, username: str, password: str) -> User:
    if not is_valid_setup_key(key):
        raise NotFoundError("This link has been used or has expired.")
    given = UserInput.parse({"username": username, "password": password, "role": Role.ADMIN})
    return create_user(Actor("setup link", Role.ADMIN), given)


@action(Role.ADMIN)
def change_user(actor: Actor, pk: int, change: UserChange) -> None:
    # Locking every row keeps two admins from each removing the other.
    users = User.objects.select_for_update().order_by("pk").in_bulk()
    if pk not in users:
        raise NotFoundError("There is no such user.")
    had_admin = any(map(_is_admin, users.values()))
    user = users[pk]
    user.role = change.role or user.role
    if change.active and not user.is_active:
        # Whoever holds the address now may claim the account through single sign-on.
        user.oidc_subject = ""
    user.is_active = user.is_active if change.active is None else change.active
    if had_admin and not any(map(_is_admin, users.values())):
        raise UserError("That would leave Fleet without an admin.")
    if change.password is not None:
        _set_password(user, change.password)
        forget_failures(user.username)
    user.save()
    state = "active" if user.is_active else "disabled"
    detail = f"{user.role}, {state}" + (", new password" if change.password else "")
    audit(actor, "changed user", user.username, detail)


@action(Role.VIEWER)
def change_own_password(actor: Actor, change: PasswordChange) -> User:
    user = User.objects.filter(username=actor.name).first()
    if user is None or not user.check_password(change.present):
        raise UserError("That is not your present password.")
    _set_password(user, change.new)
    user.save(update_fields=["password"])
    audit(actor, "changed password", user.username)
    return user


def _is_admin(user: User) -> bool:
    return user.is_active and user.role == Role.ADMIN


def _set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.set_password(password)
