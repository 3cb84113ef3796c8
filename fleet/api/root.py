from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import ValidationError

from fleet.api import administration, alerting, investigation, reports, resources
from fleet.api.access import needs
from fleet.api.lists import json_response
from fleet.domain.errors import UserError
from fleet.domain.roles import Role
from fleet.queries.filters import explain_problem

api = NinjaAPI(
    title="Fleet",
    version="1",
    description='Times are RFC 3339 in UTC. Every error is `{"detail": "what is wrong"}`.',
    urls_namespace="api",
    auth=needs(Role.VIEWER),
)
for module in (resources, reports, investigation, alerting, administration):
    api.add_router("", module.router)


@api.exception_handler(UserError)
def user_error(request: HttpRequest, error: UserError) -> HttpResponse:
    return json_response({"detail": str(error)}, error.status)


@api.exception_handler(ValidationError)
def invalid_input(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    # ninja's own reply repeats the input, which may be a secret.
    field = [part for part in first["loc"] if part not in ("body", "path", "query")]
    return json_response({"detail": explain_problem(field, first["type"], first["msg"])}, 400)
