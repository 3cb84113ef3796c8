"""Users, tokens and the audit log. Only admins may read these."""

from dataclasses import dataclass
from datetime import datetime

from fleet.domain.roles import Role
from fleet.queries.filters import Filter, Text, Window, contains
from fleet.queries.lookups import copied, found
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.store.models import AuditEntry, Token, User


class AuditFilter(Window):
    q: Text = ""


@dataclass(slots=True)
class TokenRow:
    id: int
    name: str
    role: Role
    state: str
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None


@dataclass(slots=True)
class UserRow:
    id: int
    username: str
    role: Role
    active: bool
    has_password: bool
    last_sign_in: datetime | None


@dataclass(slots=True)
class AuditRow:
    time: datetime
    actor: str
    action: str
    subject: str
    detail: str


def get_user(pk: int) -> User:
    return found(User.objects.filter(pk=pk), "user")


def list_tokens(matching: Filter, now: datetime, paging: Paging) -> Page[TokenRow]:
    def row(token: Token) -> TokenRow:
        expired = token.expires_at and token.expires_at <= now
        state = "revoked" if token.revoked_at else "expired" if expired else "active"
        return copied(TokenRow, token, state=state)

    return page_of_query(Token.objects.all(), ["-id"], paging).map(row)


def user_row(user: User) -> UserRow:
    password = user.has_usable_password()
    return copied(
        UserRow, user, active=user.is_active, has_password=password, last_sign_in=user.last_login
    )


def list_users(matching: Filter, now: datetime, paging: Paging) -> Page[UserRow]:
    return page_of_query(User.objects.all(), ["id"], paging).map(user_row)


def list_audit(matching: AuditFilter, now: datetime, paging: Paging) -> Page[AuditRow]:
    entries = AuditEntry.objects.filter(
        matching.within("time"), contains(matching.q, "actor", "action", "subject")
    )
    return page_of_query(entries, ["-id"], paging).map(lambda entry: copied(AuditRow, entry))
