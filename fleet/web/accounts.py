"""Signing in and out, and the first admin."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from fleet.actions.users import PasswordChange, change_own_password, create_first_admin
from fleet.auth import oidc
from fleet.auth.limits import begin_sign_in, forget_failures
from fleet.auth.requests import absolute, actor_of
from fleet.auth.setup import is_valid_setup_key, needs_setup
from fleet.domain.errors import NotFoundError, UserError
from fleet.web.errors import error_response
from fleet.web.pages import form, posted, redirect_within


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponseBase:
    username = request.POST.get("username", "")
    if request.method == "POST" and not begin_sign_in(request, username, timezone.now()):
        return error_response(request, 429, "Too many failed attempts. Try again in 15 minutes.")
    context = {"needs_setup": needs_setup(), "oidc": bool(settings.FLEET_OIDC_ISSUER)}
    view = LoginView.as_view(template_name="accounts/sign_in.html", extra_context=context)
    response = view(request)
    if isinstance(response, HttpResponseRedirect):
        forget_failures(username)
    return response


@login_not_required
def begin_oidc(request: HttpRequest) -> HttpResponse:
    _require_oidc()
    request.session["next"] = request.GET.get("next", "")
    path = reverse("oidc-callback")
    return oidc.begin(request, absolute(request, path))


@login_not_required
def finish_oidc(request: HttpRequest) -> HttpResponse:
    _require_oidc()
    login(request, oidc.finish(request))
    return redirect_within(request.session.pop("next", ""))


@form(change_own_password, "accounts/password.html")
def change_password(request: HttpRequest) -> HttpResponse:
    user = change_own_password(actor_of(request), PasswordChange.parse(posted(request)))
    update_session_auth_hash(request, user)
    messages.success(request, "Changed your password. Other browsers are signed out.")
    return redirect("overview")


@login_not_required
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not is_valid_setup_key(key):
        raise NotFoundError("This link has been used or has expired.")
    if request.method != "POST":
        return render(request, "accounts/setup.html")
    try:
        admin = create_first_admin(
            key, request.POST.get("username", ""), request.POST.get("password", "")
        )
    except UserError as error:
        return render(request, "accounts/setup.html", {"problem": error}, status=error.status)
    login(request, admin)
    return redirect("overview")


def _require_oidc() -> None:
    if not settings.FLEET_OIDC_ISSUER:
        raise NotFoundError("Single sign-on is not set up.")
