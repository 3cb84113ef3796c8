"""Application Default Credentials, against a token server on loopback."""

import json

import pytest

from fleet.domain.feeds import Problem
from fleet.gcp import transport
from fleet.gcp.failures import ListingError
from tests.support.servers import serving


@pytest.fixture
def google(monkeypatch, tmp_path):
    """Calls a stand-in for Google with a credentials file, and returns the headers it got."""
    seen = {}

    def answer(request):
        if request.path == "/token":
            return 200, {"access_token": "own", "expires_in": 3600}
        if request.path.endswith(":generateAccessToken"):
            assert request.headers["Authorization"] == "Bearer own"
            return 200, {"accessToken": "impersonated", "expireTime": "2099-01-01T00:00:00Z"}
        seen.update({name.lower(): value for name, value in request.headers.items()})
        return 200, {}

    def call(credentials, signed_in=True):
        (tmp_path / "adc.json").write_text(json.dumps(credentials))
        transport.Transport(signed_in).request(f"{url}/list", "GET", None, {})
        return seen

    transport._session.cache_clear()
    with serving(answer) as url:
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "adc.json"))
        monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "p")
        monkeypatch.setattr("requests.Session.send", diverted_to(url))
        yield call
    transport._session.cache_clear()


def diverted_to(url):
    """google-auth insists on Google's addresses, so each request is sent to `url` instead."""
    send = transport.requests.Session.send

    def divert(session, request, **options):
        request.url = url + request.path_url
        return send(session, request, **options | {"proxies": {}})

    return divert


USER = {"type": "authorized_user", "client_id": "c", "client_secret": "s", "refresh_token": "r"}


def test_a_users_credentials_and_quota_project_are_sent(google):
    headers = google({**USER, "quota_project_id": "billing"})
    assert (headers["authorization"], headers["x-goog-user-project"]) == ("Bearer own", "billing")


def test_a_service_account_can_be_impersonated(google):
    accounts = "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts"
    account = "fleet@p.iam.gserviceaccount.com"
    headers = google(
        {
            "type": "impersonated_service_account",
            "service_account_impersonation_url": f"{accounts}/{account}:generateAccessToken",
            "source_credentials": USER,
        }
    )
    assert headers["authorization"] == "Bearer impersonated"


def test_another_endpoint_gets_no_credentials(google):
    assert "authorization" not in google(USER, signed_in=False)


def test_unusable_credentials_say_how_to_sign_in(google):
    with pytest.raises(ListingError) as raised:
        google({"type": "nonsense"})
    assert raised.value.failure.problem is Problem.CREDENTIALS
    assert "gcloud auth application-default login" in raised.value.failure.remedy
