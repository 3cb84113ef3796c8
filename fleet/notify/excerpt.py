"""What may be kept of a reply. Receivers echo requests: whole, in part, or encoded anew."""

import re
from itertools import groupby
from urllib.parse import quote, unquote, urlsplit

from fleet.domain.wording import clipped
from fleet.notify.endpoint import Endpoint
from fleet.notify.target import Target
from fleet.notify.text import one_line

MAX_EXCERPT_LENGTH = 500

# Any run of this many characters of a secret is hidden, so that a partial echo is caught too.
_FRAGMENT_LENGTH = 8
# Hiding shorter pieces of a path, such as "v2", would only shred the reply.
_SHORTEST_PIECE = 4


def excerpt(reply: bytes, target: Target) -> str:
    text = one_line(reply.decode(errors="replace"))[: MAX_EXCERPT_LENGTH + _FRAGMENT_LENGTH]
    fragments = _fragments(target)
    hidden = {
        position
        for length in {len(fragment) for fragment in fragments}
        for start in range(len(text))
        if text[start : start + length].lower() in fragments
        for position in range(start, start + length)
    }
    runs = groupby(range(min(len(text), MAX_EXCERPT_LENGTH + 1)), hidden.__contains__)
    shown = ("[hidden]" if secret else "".join(text[i] for i in run) for secret, run in runs)
    return clipped("".join(shown), MAX_EXCERPT_LENGTH)


def _fragments(target: Target) -> set[str]:
    return {
        spelling[start : start + _FRAGMENT_LENGTH].lower()
        for secret in _secrets(target)
        for spelling in (secret, unquote(secret), quote(secret, safe=""))
        for start in range(max(1, len(spelling) - _FRAGMENT_LENGTH + 1))
    }


def _secrets(target: Target) -> list[str]:
    parts, endpoint = urlsplit(target.url), Endpoint.parse(target.url)
    path = endpoint.path_and_query
    pieces = [endpoint.host, path, *re.split(r"[/?&=]", unquote(path))]
    credentials = [parts.username, parts.password, endpoint.basic_credentials, target.secret]
    return [
        target.url,
        *(piece for piece in pieces if len(piece) >= _SHORTEST_PIECE),
        *filter(None, credentials),
    ]
