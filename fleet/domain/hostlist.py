"""Slurm hostlists: `gpu-[1-3,07]` and back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from fleet.domain.errors import UserError
from fleet.domain.names import natural_key

MAX_HOSTS = 10_000

_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")
_PATTERN = re.compile(r"(?:[^\s,\[\]]|\[[^\[\]]*\])+")
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_HOST_TEXT = re.compile(r"[\w\s.,\[\]-]+")
_NAME_WITH_RANGE = re.compile(r"[\w-]\[\s*[0-9]")
_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?")


def fold(names: Iterable[str]) -> str:
    numbers: defaultdict[str, list[str]] = defaultdict(list)
    parts = []
    for name in set(names):
        if match := _NUMBERED.fullmatch(name):
            numbers[match[1]].append(match[2])
        else:
            parts.append(name)
    for prefix, digits in numbers.items():
        ranges = ",".join(_ranges(digits))
        parts.append(prefix + ranges if len(digits) == 1 else f"{prefix}[{ranges}]")
    return ",".join(sorted(parts, key=natural_key))


def _ranges(numbers: list[str]) -> Iterator[str]:
    first, *rest = sorted(numbers, key=lambda digits: (len(digits), digits))
    last = first
    for digits in [*rest, ""]:
        if digits != str(int(last) + 1).zfill(len(first)):
            yield first if first == last else f"{first}-{last}"
            first = digits
        last = digits


def is_hostlist(text: str) -> bool:
    """Whether a search names several nodes, rather than being words from a reason."""
    words = re.split(r"[\s,]+", text.strip(", \t\r\n"))
    if "[" in text:
        return _NAME_WITH_RANGE.search(text) is not None and _HOST_TEXT.fullmatch(text) is not None
    hyphenated = all if re.search(r"\s", text.strip()) else any
    return (
        len(words) > 1 and bool(_HOST_TEXT.fullmatch(text)) and hyphenated("-" in w for w in words)
    )


def expand(hostlist: str) -> list[str]:
    """Every name in a hostlist. Its size is checked before anything is expanded."""
    if _PATTERN.sub("", hostlist).replace(",", "").strip():
        raise UserError("The hostlist has a bracket that is not matched.")
    patterns = [_BRACKETS.split(pattern) for pattern in _PATTERN.findall(hostlist)]
    parsed = [(pieces[::2], [_parse(body) for body in pieces[1::2]]) for pieces in patterns]
    size = sum(
        prod(sum(len(numbers) for numbers, _ in ranges) for ranges in brackets)
        for _, brackets in parsed
    )
    if size > MAX_HOSTS:
        raise UserError(f"The hostlist names more than the limit of {MAX_HOSTS:,} nodes.")
    names = []
    for texts, brackets in parsed:
        choices = [[str(n).zfill(width) for ns, width in ranges for n in ns] for ranges in brackets]
        for digits in product(*choices):
            names.append("".join(a + b for a, b in zip(texts, (*digits, ""), strict=True)))
    return names


def _parse(body: str) -> list[tuple[range, int]]:
    ranges = []
    for part in body.split(","):
        match = _RANGE.fullmatch(part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise UserError(f"“{part}” in the hostlist is not a number or a range such as 3-9.")
        ranges.append((range(int(match[1]), int(match[2] or match[1]) + 1), len(match[1])))
    return ranges
