from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from fleet.auth.limits import REQUESTS_PER_MINUTE, within_rate
from fleet.auth.requests import identify, is_for_programs
from fleet.domain.errors import UserError
from fleet.domain.roles import Role
from fleet.queries.periods import zone_names
from fleet.store.pulses import Duty, last_turn
from fleet.web.errors import error_response

View = Callable[[HttpRequest], HttpResponse]


def health_checks(get_response: View) -> View:
    """Answered first: a probe comes by plain HTTP, with whatever Host the platform chose."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in ("/healthz", "/readyz"):
            return get_response(request)
        try:
            if request.path_info == "/readyz":
                last_turn(Duty.TICK)
        except Error:
            return HttpResponse("The database is not ready.\n", "text/plain", status=503)
        return HttpResponse("ok\n", "text/plain")

    return middleware


class AccessMiddleware(MiddlewareMixin):
    """Every view needs sign-in unless it is marked `login_not_required`."""

    def process_view(self, request: HttpRequest, view: Any, *_: object) -> HttpResponse | None:
        if not getattr(view, "login_required", True):
            return None
        actor = request.actor = identify(request)  # type: ignore[attr-defined]
        if actor is None and (is_for_programs(request) or "HX-Request" in request.headers):
            problem = "Sign in, or send a valid token as `Authorization: Bearer TOKEN`."
            response = error_response(request, HTTPStatus.UNAUTHORIZED, problem)
            response["WWW-Authenticate"] = "Bearer"
            return response
        if actor is None:
            return redirect_to_login(request.get_full_path())
        if not within_rate(actor, timezone.now()):
            response = error_response(
                request, 429, f"Over {REQUESTS_PER_MINUTE:,} requests a minute."
            )
            response["Retry-After"] = "60"
            return response
        try:
            if int(request.META.get("CONTENT_LENGTH") or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024
                return error_response(request, 413, f"The request is over the limit of {limit} kB.")
            actor.require(getattr(view, "role", Role.VIEWER))
        except UserError as error:
            return error_response(request, error.status, str(error))
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            allowed = response.get("Allow", "")
            response = error_response(request, response.status_code, f"Use {allowed} here.")
            response["Allow"] = allowed
        # A page from the browser's cache would show old data as if it were fresh.
        add_never_cache_headers(response)
        return response


class UserErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UserError):
            return error_response(request, error.status, str(error))
        return None


def viewer_time_zone(get_response: View) -> View:
    """Pages use the zone that the browser left in a cookie. REST is always in UTC."""

    def middleware(request: HttpRequest) -> HttpResponse:
        name = request.COOKIES.get("fleet_zone", "")
        known = name and name in zone_names().values() and not is_for_programs(request)
        with timezone.override(ZoneInfo(name) if known else None):
            return get_response(request)

    return middleware
