"""Signing in and out, and the first admin."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from fleet.actions.users import create_first_admin
from fleet.auth.setup import is_valid_setup_key, needs_setup
from fleet.domain.errors import NotFoundError, UserError


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponseBase:
    context = {"needs_setup": needs_setup()}
    return LoginView.as_view(template_name="accounts/sign_in.html", extra_context=context)(request)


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
