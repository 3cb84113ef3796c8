import hashlib
import secrets
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from fleet.domain.roles import Actor, Role
from fleet.store.models import Token

_USE_RECORDED_EVERY = timedelta(hours=1)


def new_secret() -> str:
    return f"fleet_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    """The secret is random and long, so a fast hash protects it as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


def token_actor(secret: str) -> Actor | None:
    now = timezone.now()
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    token = Token.objects.filter(unexpired, digest=digest(secret), revoked_at=None).first()
    if token is None:
        return None
    if token.used_at is None or now - token.used_at > _USE_RECORDED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return Actor(f"token {token.name}", Role(token.role))
