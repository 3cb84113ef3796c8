from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest

from fleet.auth.tokens import token_actor
from fleet.domain.roles import Actor, Role
from fleet.store.models import User

API_PREFIX = "/api/"
_DEMO_VISITOR = Actor("demo", Role.ADMIN)


def is_for_programs(request: HttpRequest) -> bool:
    return request.path_info.startswith(API_PREFIX) or request.path_info == "/metrics"


def bearer_token(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" and is_for_programs(request) else None


def identify(request: HttpRequest) -> Actor | None:
    """A token that is given must be good: a bad one does not fall back on the browser's session."""
    if settings.FLEET_DEMO:
        proxied = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
        local = ip_address(request.META["REMOTE_ADDR"]).is_loopback and not proxied
        return _DEMO_VISITOR if local else None
    if (secret := bearer_token(request)) is not None:
        return token_actor(secret)
    user = request.user
    return Actor(user.username, Role(user.role)) if isinstance(user, User) else None


def actor_of(request: HttpRequest) -> Actor:
    """Set by the access middleware on every request that needs sign-in."""
    actor: Actor = request.actor  # type: ignore[attr-defined]
    return actor


def absolute(request: HttpRequest, path: str) -> str:
    """Behind a proxy, only FLEET_URL knows the address that users reach."""
    return f"{settings.FLEET_URL}{path}" if settings.FLEET_URL else request.build_absolute_uri(path)
