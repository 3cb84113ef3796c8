"""The access middleware has already said who is asking. These add the role and the CSRF check."""

from django.conf import settings
from django.http import HttpRequest
from ninja.security import APIKeyCookie, HttpBearer
from ninja.security.base import AuthBase

from fleet.auth.requests import actor_of, bearer_token
from fleet.domain.errors import ForbiddenError
from fleet.domain.roles import Actor, Role


class Token(HttpBearer):
    def __init__(self, role: Role) -> None:
        self.role = role
        super().__init__()

    def __call__(self, request: HttpRequest) -> Actor | None:
        token = bearer_token(request)
        return None if token is None else self.authenticate(request, token)

    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        return _permitted(request, self.role)


class Session(APIKeyCookie):
    param_name = settings.SESSION_COOKIE_NAME

    def __init__(self, role: Role) -> None:
        self.role = role
        # The demo has no sign-in and so no cookie to abuse. Its only guard is the origin.
        super().__init__(csrf=not settings.FLEET_DEMO)

    def authenticate(self, request: HttpRequest, key: str | None) -> Actor:
        if (
            request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
            and request.method != "GET"
        ):
            raise ForbiddenError("Another site may not write to Fleet.")
        return _permitted(request, self.role)


def needs(role: Role) -> list[AuthBase]:
    """The token comes first, or its writes would fail the cookie's CSRF check."""
    return [Token(role), Session(role)]


def _permitted(request: HttpRequest, role: Role) -> Actor:
    actor = actor_of(request)
    actor.require(role)
    return actor
