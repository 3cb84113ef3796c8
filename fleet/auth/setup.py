"""The one-time link that creates the first admin. It works only while there is none."""

from datetime import timedelta

from django.core import signing

from fleet.domain.roles import Role
from fleet.store.models import User

LIFETIME = timedelta(days=1)
_SALT = "fleet.setup"


def needs_setup() -> bool:
    return not User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def setup_key() -> str:
    return signing.dumps("admin", salt=_SALT)


def is_valid_setup_key(key: str) -> bool:
    try:
        signing.loads(key, salt=_SALT, max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return needs_setup()
