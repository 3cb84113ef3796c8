"""One shape for errors: JSON for programs, and a page for people."""

from http import HTTPStatus

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from fleet.auth.requests import is_for_programs


def error_response(request: HttpRequest, status: int, problem: str) -> HttpResponse:
    if is_for_programs(request):
        return JsonResponse({"detail": problem}, status=status)
    context = {
        "title": HTTPStatus(status).phrase,
        "problem": problem,
        "filtered": status == HTTPStatus.BAD_REQUEST and request.META.get("QUERY_STRING"),
    }
    # Without the request, so that it needs neither the database nor a user.
    return HttpResponse(render_to_string("error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return error_response(
            request, 400, "Fleet does not know this address. Set FLEET_URL to it."
        )
    return error_response(request, 400, "The request is malformed or too large.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, "There is nothing at this address.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(request, 403, "The form has expired. Go back, reload it and try again.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(request, 500, "Fleet could not answer. The server's log says why.")
