"""The one reading of a URL, so that what is checked when saving is what is reached when sending."""

from base64 import b64encode
from dataclasses import dataclass
from string import punctuation
from typing import Self
from urllib.parse import quote, unquote_to_bytes, urlsplit

from fleet.domain.errors import UserError

MAX_URL_LENGTH = 4096

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True, repr=False)
class Endpoint:
    tls: bool
    host: str
    port: int
    path_and_query: str
    basic_credentials: str
    """The URL's user and password in base64, or nothing."""

    @classmethod
    def parse(cls, url: str) -> Self:
        if len(url) > MAX_URL_LENGTH:
            raise UserError(f"The URL is longer than {MAX_URL_LENGTH:,} characters.")
        if " " in url or not url.isprintable():
            raise UserError("The URL must not contain spaces or control characters.")
        try:
            parts = urlsplit(url)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            # The original error quotes the URL.
            raise UserError("The URL's host or port is not valid.") from None
        if parts.scheme not in _DEFAULT_PORTS or not host:
            raise UserError("The URL must start with https:// or http:// and name a host.")
        path_and_query = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        login = f"{parts.username}:{parts.password or ''}" if "@" in parts.netloc else ""
        return cls(
            tls=parts.scheme == "https",
            host=host,
            port=_DEFAULT_PORTS[parts.scheme] if port is None else port,
            path_and_query=quote(path_and_query, safe=punctuation),
            basic_credentials=b64encode(unquote_to_bytes(login)).decode(),
        )
