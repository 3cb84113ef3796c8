"""Users, tokens and the audit log."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from fleet.actions.tokens import TokenInput, create_token, revoke_token
from fleet.actions.users import UserChange, UserInput, change_user, create_user
from fleet.auth.requests import actor_of
from fleet.domain.roles import Role
from fleet.queries.access import AuditFilter, get_user, list_audit, list_tokens, list_users
from fleet.queries.filters import Filter
from fleet.web.pages import button, filter_of, form, needs, page, paging_of, posted

_ROLES = {
    Role.VIEWER: "Viewer: only reads",
    Role.OPERATOR: "Operator: also polls, acknowledges, silences and edits rules",
    Role.ADMIN: "Admin: also manages sources, destinations, users and tokens",
}


@form(
    create_user,
    "access/users.html",
    lambda request: {
        "roles": _ROLES,
        "page": list_users(Filter(), timezone.now(), paging_of(request)),
    },
)
def users(request: HttpRequest) -> HttpResponse:
    user = create_user(actor_of(request), UserInput.parse(posted(request)))
    messages.success(request, f"Added {user.username} as {user.role}.")
    return redirect("users")


def _user_form(request: HttpRequest, pk: int) -> dict[str, object]:
    user = get_user(pk)
    return {
        "roles": _ROLES,
        "edited": user,
        "values": {"role": user.role, "active": user.is_active},
    }


@form(change_user, "access/user.html", _user_form)
def user(request: HttpRequest, pk: int) -> HttpResponse:
    change_user(actor_of(request), pk, UserChange.parse({"active": False, **posted(request)}))
    messages.success(request, "Saved.")
    return redirect("users")


@form(
    create_token,
    "access/tokens.html",
    lambda request: {
        "roles": _ROLES,
        "page": list_tokens(Filter(), timezone.now(), paging_of(request)),
    },
)
def tokens(request: HttpRequest) -> HttpResponse:
    token, secret = create_token(actor_of(request), TokenInput.parse(posted(request)))
    context = {"title": f"Token “{token.name}”", "secret": secret, "back": "tokens"}
    return render(request, "access/secret.html", context)


@button(revoke_token)
def revoke(request: HttpRequest, pk: int) -> str:
    revoke_token(actor_of(request), pk)
    return "Revoked the token."


@needs(Role.ADMIN)
@page
def audit(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, AuditFilter)
    context = {
        "matching": matching,
        "page": list_audit(matching, timezone.now(), paging_of(request)),
    }
    return render(request, "access/audit.html", context)
