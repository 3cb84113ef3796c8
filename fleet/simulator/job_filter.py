"""The `filter` of a custom job listing.

Every supported filter comes down to one question: how old may a job in this state be? A cloud
can answer that by bisection, without looking at each job.
"""

import math
import re
from collections import deque
from collections.abc import Callable
from datetime import datetime

from fleet.simulator.errors import invalid_argument

# From a job state to the earliest matching creation time, in seconds since the epoch.
JobFilter = Callable[[str], float]

_ALL, _NONE = -math.inf, math.inf
_TOKEN = re.compile(r'"[^"]*"|[!<>]?=|\w+|\S')


def parse_job_filter(text: str) -> JobFilter:
    tokens = deque(_TOKEN.findall(text))
    if not tokens:
        return lambda state: _ALL
    try:
        job_filter = _conjunction(tokens)
        if tokens:
            raise ValueError(f"unexpected {tokens[0]}")
    except (IndexError, ValueError) as error:
        raise invalid_argument(f"Provided filter is not valid: {text}") from error
    return job_filter


def _conjunction(tokens: deque[str]) -> JobFilter:
    # In Google's filter grammar (AIP-160), OR binds more tightly than AND.
    terms = [_disjunction(tokens)]
    while _accept(tokens, "AND"):
        terms.append(_disjunction(tokens))
    return lambda state: max(term(state) for term in terms)


def _disjunction(tokens: deque[str]) -> JobFilter:
    terms = [_term(tokens)]
    while _accept(tokens, "OR"):
        terms.append(_term(tokens))
    return lambda state: min(term(state) for term in terms)


def _term(tokens: deque[str]) -> JobFilter:
    if not _accept(tokens, "("):
        return _comparison(tokens.popleft(), tokens.popleft(), tokens.popleft().strip('"'))
    group = _conjunction(tokens)
    if not _accept(tokens, ")"):
        raise ValueError("unclosed parenthesis")
    return group


def _comparison(field: str, operator: str, value: str) -> JobFilter:
    match field, operator:
        case "state", "=":
            return lambda state: _ALL if state == value else _NONE
        case "state", "!=":
            return lambda state: _NONE if state == value else _ALL
        case "create_time", ">" | ">=":
            bound = datetime.fromisoformat(value).timestamp()
            earliest = bound if operator == ">=" else math.nextafter(bound, math.inf)
            return lambda state: earliest
    raise ValueError(f"cannot filter by {field}{operator}")


def _accept(tokens: deque[str], expected: str) -> bool:
    if tokens and tokens[0] == expected:
        tokens.popleft()
        return True
    return False
