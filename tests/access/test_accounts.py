from datetime import timedelta

import pytest

from fleet.auth.setup import setup_key
from tests.support.browsing import Visitor
from tests.support.database import everything_stored

PASSWORD = "correct horse battery"


def sign_in(username, password=PASSWORD):
    visitor = Visitor()
    return visitor, visitor.post(
        "/sign-in", {"username": username, "password": password}
    ).status_code


def bearing(token):
    return Visitor(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)


@pytest.fixture
def teammate(admin):
    return admin.send("/users", {"username": " Ops@Example.com", "password": PASSWORD}).json()


def test_the_setup_link_creates_the_admin_once(db):
    link, visitor = f"/setup/{setup_key()}", Visitor()
    assert visitor.get("/setup/guess").status_code == 404
    assert b"too short" in visitor.post(link, {"username": "root", "password": "short"}).content
    assert visitor.post(link, {"username": "root"}).status_code == 400
    visitor.post(link, {"username": "root", "password": PASSWORD})
    assert visitor.item("/users")["role"] == "admin"
    assert Visitor().post(link, {"username": "again", "password": PASSWORD}).status_code == 404


def test_a_name_signs_in_however_it_is_typed(teammate):
    visitor, _ = sign_in("OPS@example.com ")
    assert "ops@example.com (viewer)" in visitor.text("/")


def test_guessing_is_cut_off_for_a_while(teammate, clock):
    assert [sign_in("ops@example.com", "wrong")[1] for _ in range(11)] == [200] * 10 + [429]
    assert sign_in("ops@example.com")[1] == 429
    clock.shift(timedelta(minutes=16))
    assert sign_in("ops@example.com")[1] == 302


def test_disabling_a_user_ends_their_session(admin, teammate):
    visitor, _ = sign_in("ops@example.com")
    admin.send(f"/users/{teammate['id']}", {"active": False}, "PATCH")
    assert visitor.get("/api/v1/nodes").status_code == 401


def test_the_last_admin_cannot_be_removed(admin):
    response = admin.send(f"/users/{admin.item('/users')['id']}", {"role": "viewer"}, "PATCH")
    assert "without an admin" in response.json()["detail"]


def test_a_user_changes_their_own_password(teammate):
    visitor, _ = sign_in("ops@example.com")
    assert (
        visitor.post(
            "/settings/password", {"present": "wrong", "new": "a new long phrase"}
        ).status_code
        == 400
    )
    visitor.post("/settings/password", {"present": PASSWORD, "new": "a new long phrase"})
    assert sign_in("ops@example.com", "a new long phrase")[1] == 302


def test_a_token_works_until_it_expires_and_is_stored_hashed(admin, clock):
    token = admin.send(
        "/tokens", {"name": "ci", "role": "admin", "expires_at": "2026-03-03"}
    ).json()["token"]
    assert token not in everything_stored()
    for address in ("/api/v1/nodes", "/api/v1/openapi.json", "/metrics"):
        assert bearing(token).get(address).status_code == 200
    assert bearing(token).send("/sources", {"project": "p"}).status_code == 201
    clock.shift(timedelta(hours=12))
    assert bearing(token).get("/api/v1/nodes").status_code == 401


def test_a_revoked_token_is_refused(admin):
    created = admin.send("/tokens", {"name": "ci"}).json()
    admin.post(f"/settings/tokens/{created['id']}/revoke")
    assert bearing(created["token"]).get("/api/v1/nodes").status_code == 401
    assert admin.item("/tokens")["state"] == "revoked"


def test_the_audit_log_says_who_changed_what(admin, teammate):
    admin.send("/sources", {"project": "p"})
    admin.send("/rules", {"name": "r", "condition": "nodes_out"})
    admin.send("/silences", {"comment": "c", "hours": 1})
    admin.send("/destinations", {"name": "d", "kind": "pagerduty", "routing_key": "k" * 32})
    admin.send("/tokens", {"name": "t"})
    assert [(row["actor"], row["action"]) for row in reversed(admin.items("/audit"))] == [
        ("admin", did)
        for did in (
            "created user",
            "added source",
            "created rule",
            "created silence",
            "created destination",
            "created token",
        )
    ]


def test_a_password_keeps_its_outer_spaces(admin):
    admin.send("/users", {"username": "ops", "password": f" {PASSWORD} "})
    assert sign_in("ops", f" {PASSWORD} ")[1] == 302


def test_padding_a_name_earns_no_further_guesses(teammate):
    for _ in range(10):
        sign_in("ops@example.com", "wrong")
    assert sign_in(" " * 250 + "ops@example.com")[1] == 429


def test_a_new_password_from_an_admin_lifts_the_lock(admin, teammate):
    for _ in range(10):
        sign_in("ops@example.com", "forgotten")
    admin.send(f"/users/{teammate['id']}", {"password": "a new long phrase"}, "PATCH")
    assert sign_in("ops@example.com", "a new long phrase")[1] == 302


def test_an_empty_password_is_not_taken_for_a_change(admin, teammate):
    assert admin.send(f"/users/{teammate['id']}", {"password": ""}, "PATCH").status_code == 400
