import re

import pytest

from fleet.notify.kinds import KINDS
from tests.notify.samples import alert, deliver, resolved, strings, target_at

SLACK, CHAT, TEAMS = "slack", "google_chat", "teams"
MARKUP = [
    "<!channel>",
    "<@U123>",
    "<users/all>",
    "<at>Everyone</at>",
    '<a href="//evil.example">',
    "https://evil.example",
    "\u202e",
]

every_chat = pytest.mark.parametrize("kind", [SLACK, CHAT, TEAMS])


@pytest.fixture
def post(receiver):
    def post(kind, *alerts, **options):
        deliver(kind, target_at(kind, receiver.url), *alerts, **options)
        return receiver.requests[-1].json

    return post


def text_of(message):
    return "\n".join(strings(message))


@every_chat
def test_the_heading_gives_the_state(kind, post):
    assert "Firing (critical): Capacity lost" in text_of(post(kind))
    assert "Still firing (critical)" in text_of(post(kind, reminder=True))
    assert "Resolved (critical)" in text_of(post(kind, resolved(alert())))


@every_chat
@pytest.mark.parametrize("summary", ["short", "🔥" * 2000], ids=["short", "long"])
def test_a_flood_is_one_message_that_counts_what_it_leaves_out(kind, post, receiver, summary):
    (batch,) = KINDS[kind].batches([alert(number, summary=summary) for number in range(1500)])

    text = text_of(post(kind, *batch))

    listed = text.count("Open in Fleet")
    assert listed > 0
    assert f"and {1500 - listed:,} more alerts" in text
    assert len(receiver.requests[0].body) <= {SLACK: 12_000, CHAT: 32_000, TEAMS: 20_000}[kind]


@every_chat
def test_text_cannot_mention_or_link(kind, post):
    hostile = " ".join(MARKUP)

    text = text_of(post(kind, alert(rule=hostile, summary=hostile, url=f"https://f/{hostile[:9]}")))

    assert [markup for markup in MARKUP if markup in text] == []


@pytest.mark.parametrize("kind", [SLACK, CHAT])
def test_a_cut_never_splits_an_escape(kind, post):
    for offset in range(5):
        text = text_of(post(kind, alert(summary="x" * offset + "&" * 2000)))
        assert not re.search("&(?!amp;)", text)


def test_slack_gets_plain_text_within_its_block_limits(post):
    crowded = post(SLACK, *(alert(number, summary="*a*") for number in range(100)))
    header, section, _ = post(SLACK, alert(rule="<" * 200, summary="<" * 4000))["blocks"]

    assert len(crowded["blocks"]) <= 50
    assert crowded["mrkdwn"] is False
    assert header["text"]["type"] == section["text"]["type"] == "plain_text"
    assert len(header["text"]["text"]) <= 150
    assert len(section["text"]["text"]) <= 3000


def test_google_chat_gets_no_text_that_it_would_read_as_markup(post):
    assert set(post(CHAT)) == {"cardsV2", "fallbackText"}


def test_teams_gets_a_card_without_markdown_or_date_functions(post):
    message = post(TEAMS, alert(summary="[a](b) {{DATE(2026-03-01T00:00:00Z)}}"))

    (attachment,) = message["attachments"]
    card = attachment["content"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert (message["type"], card["version"]) == ("message", "1.2")
    assert {element["type"] for element in card["body"]} == {"RichTextBlock", "ActionSet"}
    assert "{{" not in text_of(message)
