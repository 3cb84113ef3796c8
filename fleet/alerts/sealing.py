"""A destination's URL and key are encrypted with a key derived from Fleet's secret key."""

import base64

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from fleet.notify.target import Target


class SealError(Exception):
    pass


def seal(target: Target) -> str:
    return _fernet().encrypt(msgspec.json.encode(target)).decode()


def unseal(sealed: str) -> Target:
    try:
        return msgspec.json.decode(_fernet().decrypt(sealed), type=Target)
    except InvalidToken:
        raise SealError("The secret key is not the one that encrypted this destination.") from None


def _fernet() -> Fernet:
    key = salted_hmac("fleet.destinations", "key", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
