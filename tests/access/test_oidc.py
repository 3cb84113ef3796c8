"""Single sign-on, against an issuer on loopback."""

import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from fleet.actions.users import UserChange, change_user
from fleet.auth import oidc
from fleet.domain.errors import ForbiddenError
from fleet.domain.roles import COMMAND_LINE
from fleet.store.models import User
from tests.support.browsing import Visitor
from tests.support.servers import serving

KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "k"}) for _ in range(2))
PERSON = {"sub": "1", "email": "Ops@Example.com", "email_verified": True}


@pytest.fixture
def sign_in(db, settings):
    issued = SimpleNamespace(token="")

    def answer(request):
        return 200, {
            "/.well-known/openid-configuration": {
                "issuer": url,
                "authorization_endpoint": f"{url}/authorize",
                "token_endpoint": f"{url}/token",
                "jwks_uri": f"{url}/keys",
            },
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/token": {"access_token": "a", "token_type": "Bearer", "id_token": issued.token},
        }[request.path]

    def run(key=KEY, state=None, **claims):
        visitor = Visitor()
        asked = dict(parse_qsl(urlsplit(visitor.get("/sign-in/oidc?next=/nodes").url).query))
        now = int(time.time())
        standard = {
            "iss": url,
            "aud": "fleet",
            "iat": now,
            "exp": now + 60,
            "nonce": asked["nonce"],
        }
        issued.token = jwt.encode({"alg": "RS256", "kid": "k"}, standard | PERSON | claims, key)
        response = visitor.get(
            asked["redirect_uri"], {"code": "c", "state": state or asked["state"]}
        )
        return response, visitor.get("/api/v1/nodes").status_code == 200

    oidc._client.cache_clear()
    with serving(answer) as url:
        settings.FLEET_OIDC_ISSUER, settings.FLEET_OIDC_DOMAINS = url, ["example.com"]
        settings.FLEET_OIDC_CLIENT_ID, settings.FLEET_OIDC_CLIENT_SECRET = "fleet", "secret"
        yield run


def test_someone_from_an_allowed_domain_becomes_a_viewer(sign_in):
    response, signed_in = sign_in()
    assert (response.url, signed_in) == ("/nodes", True)
    assert list(User.objects.values_list("username", "role")) == [("ops@example.com", "viewer")]


@pytest.mark.parametrize(
    "wrong",
    [
        {"email": "ops@example.com.evil.test"},
        {"email_verified": False},
        {"aud": "another-app"},
        {"iss": "http://127.0.0.1:1"},
        {"nonce": "replayed"},
        {"exp": 1},
        {"key": OTHER_KEY},
        {"state": "forged"},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_anything_amiss_is_refused(sign_in, wrong):
    response, signed_in = sign_in(**wrong)
    assert (response.status_code in (400, 403), signed_in, User.objects.count()) == (True, False, 0)


def test_an_address_that_was_handed_to_someone_else_does_not_carry_the_account(sign_in):
    sign_in()
    assert not sign_in(sub="2")[1]


def test_an_admin_hands_an_account_on_by_disabling_and_enabling_it(sign_in):
    sign_in()
    user = User.objects.get()
    for active in (False, True):
        assert not sign_in(sub="2")[1]
        change_user(COMMAND_LINE, user.pk, UserChange(active=active))
    assert sign_in(sub="2")[1]


def test_google_must_vouch_for_the_organisation(db, settings):
    settings.FLEET_OIDC_ISSUER, settings.FLEET_OIDC_DOMAINS = oidc.GOOGLE, ["example.com"]
    with pytest.raises(ForbiddenError):
        oidc.admit(PERSON)
    assert oidc.admit(PERSON | {"hd": "example.com"}).username == "ops@example.com"
