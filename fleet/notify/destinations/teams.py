"""An Adaptive Card. Text goes in text runs, which unlike text blocks do not read Markdown."""

import re
from datetime import datetime

from fleet.domain.notices import Notice
from fleet.notify.batches import all_together
from fleet.notify.chat import LINK_LABEL, ZERO_WIDTH_SPACE, Message, render_chat
from fleet.notify.kind import Kind
from fleet.notify.transport import Request

MAX_BYTES = 20_000


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    return render_chat(notice, _escape, _lay_out, MAX_BYTES)


def _escape(text: str) -> str:
    """Cards have no escape character, so break up `<at>` mentions and `{{DATE()}}` functions."""
    return re.sub(r"[<{]", rf"\g<0>{ZERO_WIDTH_SPACE}", text)


def _lay_out(message: Message) -> object:
    colour = "good" if message.resolved else "attention"
    body = [_plain(message.heading, weight="bolder", size="medium", color=colour)]
    for entry in message.entries:
        link = {"type": "Action.OpenUrl", "title": LINK_LABEL, "url": entry.link}
        body += [_plain(entry.summary), {"type": "ActionSet", "actions": [link]}]
    if message.footer:
        body.append(_plain(message.footer))
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    return {
        "type": "message",
        "summary": message.preview,
        "attachments": [
            {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        ],
    }


def _plain(text: str, **style: str) -> dict[str, object]:
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}


KIND = Kind(
    label="Microsoft Teams",
    url_hint="Paste the URL of a Teams workflow that posts webhook requests to a channel.",
    batches=all_together,
    render=_render,
)
