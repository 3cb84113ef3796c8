"""Single sign-on. Authlib checks the state, the nonce and the token; this decides who may enter."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError
from requests import RequestException

from fleet.domain.errors import ForbiddenError, UserError
from fleet.store.models import AuditEntry, User

GOOGLE = "https://accounts.google.com"

logger = logging.getLogger(__name__)


def begin(request: HttpRequest, callback: str) -> HttpResponse:
    try:
        response: HttpResponse = _client(settings.FLEET_OIDC_ISSUER).authorize_redirect(
            request, callback
        )
    except RequestException as error:
        raise _failure(error) from None
    return response


def finish(request: HttpRequest) -> User:
    try:
        token = _client(settings.FLEET_OIDC_ISSUER).authorize_access_token(request)
    except (AuthlibBaseError, JoseError, RequestException) as error:
        raise _failure(error) from None
    return admit(token.get("userinfo", {}))


def admit(claims: Mapping[str, Any]) -> User:
    """Someone new from an allowed domain becomes a viewer."""
    email = User.normalize_username(str(claims.get("email", "")))
    domain = email.rpartition("@")[2]
    if (
        claims.get("email_verified") not in (True, "true")
        or domain not in settings.FLEET_OIDC_DOMAINS
    ):
        raise ForbiddenError("Only verified addresses of the allowed domains may sign in.")
    # Anyone can make a private Google account with a work address. Only `hd` shows that it is not.
    if settings.FLEET_OIDC_ISSUER == GOOGLE and claims.get("hd") not in settings.FLEET_OIDC_DOMAINS:
        raise ForbiddenError("Sign in with your organisation's Google account.")
    user, created = User.objects.get_or_create(
        username=email, defaults={"password": make_password(None)}
    )
    if created:
        AuditEntry.objects.create(
            actor="single sign-on", action="created user", subject=email, detail=user.role
        )
    subject = f"{settings.FLEET_OIDC_ISSUER} {claims['sub']}"
    taken = (
        user.oidc_subject.startswith(f"{settings.FLEET_OIDC_ISSUER} ")
        and user.oidc_subject != subject
    )
    if not user.is_active or taken:
        raise ForbiddenError("This account is disabled, or belonged to someone else. Ask an admin.")
    User.objects.filter(pk=user.pk).update(oidc_subject=subject)
    return user


@cache
def _client(issuer: str) -> Any:
    return OAuth().register(
        "oidc",
        client_id=settings.FLEET_OIDC_CLIENT_ID,
        client_secret=settings.FLEET_OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


def _failure(error: Exception) -> UserError:
    logger.warning("Single sign-on failed: %s", error)
    return UserError("Single sign-on failed. Try again; the server's log says why.")
