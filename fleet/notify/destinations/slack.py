"""Block Kit for an incoming webhook. Only our own link is ever sent as markup."""

import html
from datetime import datetime

from fleet.domain.notices import Notice
from fleet.notify.batches import all_together
from fleet.notify.chat import LINK_LABEL, Message, render_chat
from fleet.notify.kind import Kind
from fleet.notify.transport import Request

# Slack is reported to refuse blocks of about 13,000 characters in all.
MAX_BYTES = 12_000


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    return render_chat(notice, _escape, _lay_out, MAX_BYTES)


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _lay_out(message: Message) -> object:
    blocks = [_plain("header", message.heading)]
    for entry in message.entries:
        link = {"type": "mrkdwn", "text": f"<{_escape(entry.link)}|{LINK_LABEL}>"}
        blocks += [_plain("section", entry.summary), {"type": "context", "elements": [link]}]
    if message.footer:
        blocks.append(_plain("section", message.footer))
    return {"text": message.preview, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def _plain(block_type: str, text: str) -> dict[str, object]:
    return {"type": block_type, "text": {"type": "plain_text", "text": text, "emoji": False}}


KIND = Kind(
    label="Slack",
    url_hint="Paste an incoming webhook's URL, which starts with https://hooks.slack.com/.",
    batches=all_together,
    render=_render,
)
