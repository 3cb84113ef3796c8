"""A card, since its HTML can be escaped and the markup of a text message cannot."""

import html
from datetime import datetime

from fleet.domain.notices import Notice
from fleet.notify.batches import all_together
from fleet.notify.chat import LINK_LABEL, Message, render_chat
from fleet.notify.kind import Kind
from fleet.notify.transport import Request

MAX_BYTES = 32_000


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    return render_chat(notice, _escape, _lay_out, MAX_BYTES)


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _lay_out(message: Message) -> object:
    paragraphs = [f"<b>{message.heading}</b>"]
    for entry in message.entries:
        paragraphs.append(f'{entry.summary}<br><a href="{_escape(entry.link)}">{LINK_LABEL}</a>')
    if message.footer:
        paragraphs.append(message.footer)
    widgets = [{"textParagraph": {"text": paragraph}} for paragraph in paragraphs]
    return {
        "fallbackText": message.preview,
        "cardsV2": [{"cardId": "alerts", "card": {"sections": [{"widgets": widgets}]}}],
    }


KIND = Kind(
    label="Google Chat",
    url_hint="Paste the URL of a webhook from the space's Apps & integrations, with key and token.",
    batches=all_together,
    render=_render,
)
