"""How amounts are written for people, the same on pages, in commands and in messages."""

from datetime import timedelta

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


def duration(length: timedelta) -> str:
    """The two largest units, such as "3 d 4 h". Seconds are dropped after the first minute."""
    seconds = max(0, int(length.total_seconds()))
    for position, (unit, size) in enumerate(_UNITS[:-1]):
        if seconds >= size:
            smaller, smaller_size = _UNITS[position + 1]
            rest = seconds % size // smaller_size if smaller != "s" else 0
            return f"{seconds // size} {unit}" + (f" {rest} {smaller}" if rest else "")
    return f"{seconds} s"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or value >= 100 else f"{value:,.1f}"


def counted(count: float, noun: str) -> str:
    return f"{amount(count)} {noun}{'' if count == 1 else 's'}"


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
