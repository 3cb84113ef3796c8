"""What every chat message says, whatever its format."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import msgspec

from fleet.domain.notices import Notice
from fleet.domain.wording import counted
from fleet.notify.text import cut, one_line
from fleet.notify.transport import Request

MAX_LISTED = 20
LINK_LABEL = "Open in Fleet"
ZERO_WIDTH_SPACE = "\u200b"

_MAX_HEADING = 150
_MAX_PREVIEW = 400
_MAX_SUMMARY = 1500
_WEB_SCHEME = re.compile(r"(https?:)(?=//)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    summary: str
    link: str


@dataclass(frozen=True, slots=True)
class Message:
    """Its text is escaped and cut. Its links are percent-encoded."""

    heading: str
    preview: str
    """For a phone's lock screen."""
    entries: list[Entry]
    footer: str
    resolved: bool


def render_chat(
    notice: Notice, escape: Callable[[str], str], lay_out: Callable[[Message], object], limit: int
) -> Request:
    """List as many alerts as fit in `limit` bytes, and count the rest."""

    def shown(text: str, length: int) -> str:
        # Chat clients turn a bare URL into a link.
        unlinked = _WEB_SCHEME.sub(rf"\1{ZERO_WIDTH_SPACE}", one_line(text))
        return cut(escape(unlinked), length)

    title = _title(notice)
    heading = shown(title, _MAX_HEADING)
    preview = shown(f"{title}. {notice.alerts[0].summary}", _MAX_PREVIEW)
    entries = [
        Entry(shown(alert.summary, _MAX_SUMMARY), quote(alert.url, safe="%/:?&=#+,[]"))
        for alert in notice.alerts[:MAX_LISTED]
    ]
    while True:
        left_out = len(notice.alerts) - len(entries)
        footer = f"… and {counted(left_out, 'more alert')} in Fleet." if left_out else ""
        message = Message(heading, preview, entries, footer, notice.resolved)
        body = msgspec.json.encode(lay_out(message))
        if len(body) <= limit or not entries:
            return Request(body)
        entries.pop()


def _title(notice: Notice) -> str:
    state = "Resolved" if notice.resolved else "Still firing" if notice.reminder else "Firing"
    first, count = notice.alerts[0], len(notice.alerts)
    amount = f", {counted(count, 'alert')}" if count > 1 else ""
    return f"{state} ({first.severity}{amount}): {first.rule}"
