"""Walks every route, so that a new one cannot be open by mistake."""

import re

import pytest
from django.urls import get_resolver

from fleet.api.root import api
from tests.support import google
from tests.support.browsing import Visitor, signed_in

OPEN = {"/sign-in", "/sign-in/oidc", "/sign-in/oidc/callback", "/setup/1"}
ADMIN_READS = {
    *("/api/v1/users", "/api/v1/tokens", "/api/v1/audit", "/alerts/destinations/new"),
    *("/settings/users", "/settings/users/1", "/settings/tokens", "/settings/audit"),
    *("/settings/prices", "/settings/add-source"),
}
OWN_WRITES = {"/sign-out", "/settings/password"}
OPERATOR_WRITES = re.compile(
    r"(/api/v1|/alerts)?/(rules|silences|alerts/1/acknowledge|sources/1/poll)"
)


def addresses(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(each, "url_patterns"):
            yield from addresses(each.url_patterns, prefix + str(each.pattern))
        elif str(each.pattern).startswith("^"):
            yield f"/{google.CLUSTER}"
        else:
            yield re.sub(r"<[^>]+>", "1", prefix + str(each.pattern))


def writes():
    for address in addresses():
        if not address.startswith("/api/"):
            yield "POST", address
    for path, operations in api.get_openapi_schema()["paths"].items():
        yield from (
            (method.upper(), re.sub(r"\{\w+\}", "1", path))
            for method in operations
            if method != "get"
        )


def test_without_sign_in_every_route_is_closed(db):
    for address in sorted(set(addresses()) - OPEN):
        for method in ("GET", "POST"):
            response = Visitor().generic(method, address)
            assert response.status_code == 401 or response["Location"].startswith("/sign-in"), (
                address
            )


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_a_role_is_refused_all_that_is_above_it_before_the_body_is_read(db, role):
    visitor = signed_in(role)
    for address in ADMIN_READS:
        assert visitor.get(address).status_code == 403, address
    for method, address in writes():
        if address not in OPEN | OWN_WRITES:
            status = visitor.generic(method, address, "not json", "application/json").status_code
            allowed = role == "operator" and OPERATOR_WRITES.match(address)
            assert status != 403 if allowed else status in (403, 405), (method, address, status)


def test_health_checks_need_no_sign_in_and_no_known_host(db):
    for address in ("/healthz", "/readyz"):
        assert Visitor().get(address, headers={"Host": "10.1.2.3"}).status_code == 200


def test_pages_carry_a_strict_policy_and_are_never_cached(viewer):
    response = viewer.get("/")
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "script-src" not in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"]


def test_a_browsers_write_needs_its_csrf_token(admin):
    admin.handler.enforce_csrf_checks = True
    assert admin.send("/sources", {"project": "p"}).status_code == 403
    assert admin.post("/settings/add-source", {"project": "p"}).status_code == 403


def test_a_request_past_the_size_or_rate_limit_is_refused(admin, monkeypatch):
    assert admin.send("/rules", {"name": "x" * 300_000}).status_code == 413
    monkeypatch.setattr("fleet.auth.limits.REQUESTS_PER_MINUTE", 3)
    assert [admin.get("/api/v1/rules").status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("extra", "status"),
    [({}, 200), ({"REMOTE_ADDR": "192.0.2.1"}, 401), ({"HTTP_X_FORWARDED_FOR": "192.0.2.1"}, 401)],
)
def test_the_demo_is_open_only_to_loopback(db, settings, extra, status):
    settings.FLEET_DEMO = True
    assert Visitor().get("/api/v1/nodes", **extra).status_code == status
