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
