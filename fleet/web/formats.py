"""Template filters that write a value as people read it."""

import re
from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from fleet.domain import scopes, wording
from fleet.domain.names import short_name
from fleet.web import links

register = template.Library()
register.filter("short", lambda name: short_name(name or ""))
register.filter("counted", wording.counted)
register.filter("scope", scopes.describe)
# In a template, `labels.items` would find a label named "items".
register.filter("entries", lambda mapping: list(mapping.items()))

_NOTHING = "–"
_NEARBY = timedelta(days=180)
_TONES = {
    "bad": ("failed", "failing", "missed", "error", "firing", "critical"),
    "warn": ("stale", "unscheduled", "empty", "warning", "repairing", "stopped", "suspended"),
    "good": ("succeeded", "verified", "ok", "active", "done", "resolved", "delivered"),
    "live": ("running", "in_progress", "updating", "provisioning", "creating", "reconciling"),
}
_TONE_OF = {state: tone for tone, states in _TONES.items() for state in states}


@register.filter
def words(key: str) -> str:
    return "node set" if key == "nodeset" else str(key).replace("_", " ")


@register.filter
def number(value: float | None) -> str:
    return _NOTHING if value is None else wording.amount(value)


@register.filter
def fixed(value: float | None) -> str:
    """For a column, in which the decimal points line up."""
    return _NOTHING if value is None else f"{value:,.1f}"


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return _NOTHING
    # Rounding must not turn a loss into a perfect score.
    return f"{min(share, 0.9999) if share < 1 else share:.2%}"


@register.filter
def duration(length: timedelta | float | None) -> str:
    """A number is seconds."""
    if length is None:
        return _NOTHING
    return wording.duration(length if isinstance(length, timedelta) else timedelta(seconds=length))


@register.filter
def hours(length: float | None) -> str:
    return duration(None if length is None else timedelta(hours=length))


@register.filter
def size(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 5)
    unit = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")[power]
    return f"{wording.amount(round(count / 1024**power, 1))} {unit}"


@register.filter
def until(start: datetime, end: datetime | None) -> str:
    return duration(end - start if end else None)


@register.filter
def when(moment: datetime | None, pattern: str = "") -> str:
    if moment is None:
        return _NOTHING
    local = timezone.localtime(moment)
    usual = "%a %-d %b, %H:%M" if abs(timezone.now() - moment) < _NEARBY else "%-d %b %Y, %H:%M"
    return _time(local, local.strftime(pattern or usual))


@register.filter
def ago(moment: datetime | None, at: datetime | None = None) -> str:
    """A page that shows the past counts back from its own moment, `at`."""
    if moment is None:
        return "never"
    if at:
        return _time(timezone.localtime(moment), f"{wording.duration(at - moment)} earlier")
    length = timezone.now() - moment
    ahead = length < -timedelta(seconds=1)
    text = f"in {wording.duration(-length)}" if ahead else f"{wording.duration(length)} ago"
    return _time(timezone.localtime(moment), text)


def _time(local: datetime, text: str) -> SafeString:
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        local.isoformat(timespec="seconds"),
        f"{local:%a %Y-%m-%d %H:%M:%S %Z}",
        text,
    )


@register.filter
def status(name: str) -> SafeString:
    return format_html('<span class="status is-{0}">{0}</span>', name)


@register.filter
def badge(state: str) -> SafeString:
    key = state.lower()
    tone = _TONE_OF.get(key, "plain")
    return format_html('<span class="badge {}">{}</span>', tone, key.replace("_", " "))


@register.filter
def cluster(name: str | None) -> str:
    if not name or not name.startswith("projects/"):
        return name or _NOTHING
    address = links.cluster_link(name)
    return format_html('<a href="{}" title="{}">{}</a>', address, name, short_name(name))


@register.filter
def prose(text: str) -> SafeString:
    """Text in which `backticks` mark code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
