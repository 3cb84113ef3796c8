"""Text from Google, users and receivers, made fit to show."""

import re

_LEFT_OUT = "… ({:,} more characters)"
_BROKEN_ENTITY = re.compile(r"&\w{0,4}$")


def one_line(text: str) -> str:
    """Without line breaks, control characters or marks that reverse the writing direction."""
    words = " ".join(text.split())
    return "".join(filter(str.isprintable, words))


def cut(escaped: str, limit: int) -> str:
    """At most `limit` characters, saying how many were left out. Never ends within an `&amp;`."""
    if len(escaped) <= limit:
        return escaped
    room = limit - len(_LEFT_OUT.format(len(escaped)))
    kept = _BROKEN_ENTITY.sub("", escaped[:room])
    return kept + _LEFT_OUT.format(len(escaped) - len(kept))
