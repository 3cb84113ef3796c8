"""Limits on guessing passwords and on the rate of requests."""

from datetime import datetime, timedelta

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

from fleet.domain.roles import Actor
from fleet.store.models import SignInFailure, User

SIGN_IN_WINDOW = timedelta(minutes=15)
FAILURES_PER_NAME = 10
FAILURES_PER_ADDRESS = 100
REQUESTS_PER_MINUTE = 3000


def begin_sign_in(request: HttpRequest, username: str, now: datetime) -> bool:
    """Counted as a failure until it succeeds, so that guesses sent all at once count too."""
    name, address = _name(username), _address(request)
    attempt = SignInFailure.objects.create(time=now, username=name, address=address)
    recent = SignInFailure.objects.filter(time__range=(now - SIGN_IN_WINDOW, now + SIGN_IN_WINDOW))
    if (
        recent.filter(username=name).count() > FAILURES_PER_NAME
        or recent.filter(address=address).count() > FAILURES_PER_ADDRESS
    ):
        attempt.delete()
        return False
    return True


def forget_failures(username: str) -> None:
    SignInFailure.objects.filter(username=_name(username)).delete()


def within_rate(actor: Actor, now: datetime) -> bool:
    """Counted in each web process by itself, which costs no write."""
    key = f"rate:{hash(actor)}:{now:%H%M}"
    cache.add(key, 0, timeout=120)
    return cache.incr(key) <= REQUESTS_PER_MINUTE


def _name(username: str) -> str:
    return User.normalize_username(username.strip()[:254]).replace("\0", "")


def _address(request: HttpRequest) -> str:
    """HTTPS means a proxy in front, and only the entry that it added can be trusted."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_PROXY_SSL_HEADER else None
    address: str = forwarded or request.META["REMOTE_ADDR"]
    return address.rpartition(",")[2].strip()[:64]
