from contextlib import closing
from http.client import HTTPConnection
from select import select

import httpx
import pytest

from tests.support.processes import setup_link

pytestmark = pytest.mark.services

HOST = "fleet.example.com"
URL = f"https://{HOST}"


def test_the_deployment_checks_are_clean(site):
    assert "no issues" in site.ok("check", "--deploy", "--fail-level", "WARNING", FLEET_URL=URL)


def test_cookies_are_secure_behind_a_proxy(site):
    site.env["FLEET_URL"] = URL
    link = setup_link(site.serve("web"))
    assert link.startswith(URL)
    direct = link.replace(URL, site.url)
    assert httpx.get(direct, headers={"Host": HOST}).headers["Location"] == link

    proxied = {"Host": HOST, "X-Forwarded-Proto": "https", "Origin": URL}
    page = httpx.get(direct, headers=proxied)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    token = page.cookies["fleet_csrf"]
    form = {"username": "admin", "password": "a long password", "csrfmiddlewaretoken": token}
    reply = httpx.post(direct, data=form, headers=proxied | {"Cookie": f"fleet_csrf={token}"})
    cookies = reply.headers.get_list("Set-Cookie")
    assert {cookie.partition("=")[0] for cookie in cookies} == {"fleet_csrf", "fleet_session"}
    assert all("; Secure" in cookie for cookie in cookies)


def test_an_idle_connection_is_left_for_the_client_to_close(site):
    site.serve("web")
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=30)) as connection:
        connection.request("GET", "/healthz")
        connection.getresponse().read()
        # Many clients reuse a connection for five seconds.
        hung_up, _, _ = select([connection.sock], [], [], 6)
        assert not hung_up
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 200
