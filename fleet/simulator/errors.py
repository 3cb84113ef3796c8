"""Google's error bodies."""

from fleet.simulator.routes import Route, Service
from fleet.simulator.wire import Json, encode, packed

_TITLES = {
    Service.CLUSTER_DIRECTOR: "Cluster Director API",
    Service.VERTEX: "Vertex AI API",
    Service.LUSTRE: "Google Cloud Managed Lustre API",
}


class ApiError(Exception):
    def __init__(self, code: int, status: str, message: str, *details: Json) -> None:
        super().__init__(message)
        self.code = code
        self.body = encode(
            {"error": {"code": code, "message": message, "status": status, "details": [*details]}}
        )


def invalid_argument(message: str) -> ApiError:
    return ApiError(400, "INVALID_ARGUMENT", message)


def not_offered(route: Route) -> ApiError:
    message = f"Model Development Clusters are not supported in region {route.location}."
    return ApiError(400, "FAILED_PRECONDITION", message)


def not_found(route: Route) -> ApiError:
    return ApiError(404, "NOT_FOUND", f"Resource '{route.resource}' was not found")


def unavailable() -> ApiError:
    return ApiError(503, "UNAVAILABLE", "The service is currently unavailable.")


def unknown_project(route: Route) -> ApiError:
    message = f"Permission denied on resource project {route.project}."
    return ApiError(403, "PERMISSION_DENIED", message, _consumer_info("CONSUMER_INVALID", route))


def service_disabled(route: Route) -> ApiError:
    title = _TITLES[route.service]
    url = (
        f"https://console.developers.google.com/apis/api/{route.service.host}"
        f"/overview?project={route.project}"
    )
    message = (
        f"{title} has not been used in project {route.project} before or it is disabled. "
        f"Enable it by visiting {url} then retry."
    )
    info = _consumer_info("SERVICE_DISABLED", route, serviceTitle=title, activationUrl=url)
    return ApiError(403, "PERMISSION_DENIED", message, info)


def permission_denied(route: Route) -> ApiError:
    message = (
        f"Permission '{route.permission}' denied on resource "
        f"'//{route.service.host}/{route.resource}' (or it may not exist)."
    )
    metadata = {"resource": route.resource, "permission": route.permission}
    info = _error_info("IAM_PERMISSION_DENIED", route.service.host, metadata)
    return ApiError(403, "PERMISSION_DENIED", message, info)


def quota_exceeded(route: Route) -> ApiError:
    message = (
        "Quota exceeded for quota metric 'API requests' and limit 'Request limit per minute for a "
        f"region' of service '{route.service.host}' for consumer 'projects/{route.project}'."
    )
    info = _consumer_info("RATE_LIMIT_EXCEEDED", route, quota_unit="1/min/{project}/{region}")
    return ApiError(429, "RESOURCE_EXHAUSTED", message, info)


def _consumer_info(reason: str, route: Route, **metadata: str) -> Json:
    consumer = {"consumer": f"projects/{route.project}", "service": route.service.host}
    return _error_info(reason, "googleapis.com", consumer | metadata)


def _error_info(reason: str, domain: str, metadata: Json) -> Json:
    return packed("rpc.ErrorInfo", {"reason": reason, "domain": domain, "metadata": metadata})
