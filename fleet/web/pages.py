"""What every view is built from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from fleet.actions.action import Action
from fleet.domain.errors import UserError
from fleet.domain.roles import Role
from fleet.queries.filters import Filter
from fleet.queries.paging import Paging
from fleet.store.snapshot import snapshot

FilterT = TypeVar("FilterT", bound=Filter)
ViewT = TypeVar("ViewT", bound=Callable[..., HttpResponse])

ROWS_PER_PAGE = 50
_FORM_PLUMBING = ("csrfmiddlewaretoken", "next")


def page(view: ViewT) -> ViewT:
    """A view that only reads, and sees one moment of the database."""
    return require_safe(snapshot()(view))


def needs(role: Role) -> Callable[[ViewT], ViewT]:
    """Read by the access middleware."""

    def mark(view: ViewT) -> ViewT:
        view.role = role  # type: ignore[attr-defined]
        return view

    return mark


def button(action: Action[Any, Any]) -> Callable[[Callable[..., str]], Callable[..., HttpResponse]]:
    """A POST that performs an action, says what came of it, and goes back to where it was."""

    def decorate(perform: Callable[..., str]) -> Callable[..., HttpResponse]:
        @needs(action.role)
        @require_POST
        @wraps(perform)
        def view(request: HttpRequest, **path: Any) -> HttpResponse:
            try:
                messages.success(request, perform(request, **path))
            except UserError as error:
                messages.error(request, str(error))
            return redirect_within(request.POST.get("next", ""))

        return view

    return decorate


def form(
    action: Action[Any, Any], template: str, context: Callable[..., dict[str, Any]] | None = None
) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """A page with a form. A mistake brings it back, named, with all that was typed.

    `context` may give `values` to start from. Values in the URL go over those.
    """

    def decorate(submit: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @needs(action.role)
        @require_http_methods(["GET", "POST"])
        @wraps(submit)
        def view(request: HttpRequest, **path: Any) -> HttpResponse:
            extra = context(request, **path) if context else {}
            if request.method == "GET":
                values = extra.get("values", {}) | request.GET.dict()
                return render(request, template, extra | {"values": values})
            try:
                return submit(request, **path)
            except UserError as error:
                typed = {"values": posted(request), "problem": error}
                return render(request, template, extra | typed, status=error.status)

        return view

    return decorate


def redirect_within(path: str) -> HttpResponse:
    safe = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return redirect(path if safe else "overview")


def filter_of(request: HttpRequest, filter_type: type[FilterT]) -> FilterT:
    return filter_type.parse(request.GET, besides=["cursor"])


def paging_of(request: HttpRequest) -> Paging:
    return Paging(ROWS_PER_PAGE, request.GET.get("cursor", ""))


def posted(request: HttpRequest) -> dict[str, str]:
    """A form's fields. One left blank was not given."""
    return {
        name: ",".join(values)
        for name, values in request.POST.lists()
        if name not in _FORM_PLUMBING and any(value.strip() for value in values)
    }
