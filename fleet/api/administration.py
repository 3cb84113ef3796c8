"""Sources, users, tokens and the audit log."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router, Schema

from fleet.actions.sources import SourceInput, poll_now, remove_source, watch_project
from fleet.actions.tokens import TokenInput, create_token, revoke_token
from fleet.actions.users import UserChange, UserInput, change_user, create_user
from fleet.api.access import needs
from fleet.api.lists import DONE, ERRORS, add_command, add_list, json_response
from fleet.auth.requests import actor_of
from fleet.domain.roles import Role
from fleet.queries import access, sources
from fleet.queries.filters import Filter, RowId, Word
from fleet.queries.paging import Paging

router = Router(tags=["administration"])


class NewToken(Schema):
    id: int
    token: str


add_list(
    router, "/sources", "Sources", sources.SourceFilter, sources.SourceRow, sources.list_sources
)
add_list(
    router,
    "/feeds",
    "Feeds and their health",
    sources.FeedFilter,
    sources.FeedRow,
    sources.list_feeds,
)
add_list(router, "/users", "Users", Filter, access.UserRow, access.list_users, Role.ADMIN)
add_list(router, "/tokens", "Tokens", Filter, access.TokenRow, access.list_tokens, Role.ADMIN)
add_list(
    router,
    "/audit",
    "The audit log",
    access.AuditFilter,
    access.AuditRow,
    access.list_audit,
    Role.ADMIN,
)
add_command(router, "DELETE", "/tokens/{pk}", revoke_token)


@router.post(
    "/sources", auth=needs(watch_project.role), response={201: sources.SourceRow, **ERRORS}
)
def add_source(request: HttpRequest, body: SourceInput) -> HttpResponse:
    source = watch_project(actor_of(request), body)
    page = sources.list_sources(
        sources.SourceFilter(project=source.project), timezone.now(), Paging()
    )
    return json_response(page.rows[0], 201)


@router.delete("/sources/{project}", auth=needs(remove_source.role), response=DONE)
def delete_source(request: HttpRequest, project: Word, purge: bool = False) -> HttpResponse:
    remove_source(actor_of(request), project, purge=purge)
    return HttpResponse(status=204)


@router.post("/sources/{project}/poll", auth=needs(poll_now.role), response=DONE)
def poll_source(request: HttpRequest, project: Word) -> HttpResponse:
    poll_now(actor_of(request), project)
    return HttpResponse(status=204)


@router.post("/tokens", auth=needs(create_token.role), response={201: NewToken, **ERRORS})
def add_token(request: HttpRequest, body: TokenInput) -> HttpResponse:
    token, secret = create_token(actor_of(request), body)
    return json_response({"id": token.pk, "token": secret}, 201)


@router.post("/users", auth=needs(create_user.role), response={201: access.UserRow, **ERRORS})
def add_user(request: HttpRequest, body: UserInput) -> HttpResponse:
    return json_response(access.user_row(create_user(actor_of(request), body)), 201)


@router.patch("/users/{pk}", auth=needs(change_user.role), response=DONE)
def edit_user(request: HttpRequest, pk: RowId, body: UserChange) -> HttpResponse:
    change_user(actor_of(request), pk, body)
    return HttpResponse(status=204)
