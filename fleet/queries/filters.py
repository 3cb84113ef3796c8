"""Filters are parsed from a URL in one way, for pages and REST alike."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import reduce
from operator import or_
from typing import Annotated, Any, Self, get_origin
from urllib.parse import urlencode

from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from fleet.domain.errors import UserError
from fleet.domain.names import name_part, with_project_id
from fleet.store.models import Source

# An offset's "+" turns into a space when a URL is typed without escaping.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)|(?<=\.\d{3}) |(?<=\.\d{6}) ")
_SHORT_DATE = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_NAMES = {
    "project",
    "location",
    "cluster",
    "nodeset",
    "partition",
    "zone",
    "machine_type",
    "provisioning",
    "node",
    "lustre",
    "type",
}
_YEARS = range(1970, 2200)


def parse_moment(value: object) -> datetime:
    """RFC 3339, a time without an offset in the current zone, or a date for its first instant."""
    if not isinstance(value, datetime):
        text = _LOST_PLUS.sub("+", str(value).strip().upper()).removesuffix(" UTC")
        text = _SHORT_DATE.sub(lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise ValueError("give a time such as 2026-03-01 or 2026-03-01T04:30:00Z") from None
        value = moment.replace(tzinfo=UTC) if str(value).upper().endswith(" UTC") else moment
    if value.year in _YEARS:
        value = (value if value.tzinfo else timezone.make_aware(value)).astimezone(UTC)
    if value.year not in _YEARS:
        raise ValueError(f"give a year from {_YEARS[0]} to {_YEARS[-1]}")
    return value


def _storable(text: str) -> str:
    if "\0" in text or not text.encode(errors="replace").decode() == text:
        raise ValueError("it holds a character that is not text")
    return text


def lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def split_words(value: Any) -> list[Any]:
    if isinstance(value, str):
        return value.lower().replace(",", " ").split()
    if not isinstance(value, list | tuple):
        raise ValueError("give a list")
    return list(value)


def _project_id(text: str) -> str:
    project = text.removeprefix("projects/")
    return project_ids().get(project, project) if project.isdecimal() else project


Moment = Annotated[datetime, BeforeValidator(parse_moment)]
Text = Annotated[str, StringConstraints(max_length=4000), AfterValidator(_storable)]
Word = Annotated[Text, BeforeValidator(lower)]
Project = Annotated[Word, AfterValidator(_project_id)]
RowId = Annotated[int, Field(ge=1, le=2**63 - 1)]
Title = Annotated[Text, StringConstraints(min_length=1, max_length=100)]
AnyCase = BeforeValidator(lower)
Several = BeforeValidator(split_words)


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    return explain_problem(first["loc"], first["type"], first["msg"])


def explain_problem(field: Sequence[object], kind: str, message: str) -> str:
    """One line that names the field and what is wrong with it."""
    problem = message.removeprefix("Value error, ")
    if not field:
        return problem
    if kind == "missing":
        return f"`{field[0]}` is missing."
    if kind == "extra_forbidden":
        return f"Unknown field `{field[0]}`."
    return f"Bad value for `{field[0]}`: {problem[0].lower()}{problem[1:].rstrip('.')}."


class Filter(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, validate_by_name=True
    )

    @classmethod
    def parameters(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def parse(cls, query: QueryDict, *, besides: Sequence[str] = ()) -> Self:
        """Blank values are no filter. A filter that takes several may be repeated."""
        given = {key: [v for v in values if v.strip()] for key, values in query.lists()}
        if unknown := sorted(given.keys() - {*cls.parameters(), *besides}):
            known = ", ".join([*cls.parameters(), *besides])
            raise UserError(f"Unknown filter `{unknown[0]}`. Use one of: {known}.")
        values = {key: ",".join(each) for key, each in given.items() if each and key not in besides}
        lists = {
            name
            for name, field in cls.model_fields.items()
            if get_origin(field.annotation) is tuple
        }
        for key, value in values.items():
            if key not in lists and (len(given[key]) > 1 or (key in _NAMES and "," in value)):
                raise UserError(f"`{key}` takes one value.")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UserError(explain(error)) from None

    @property
    def is_reordered_by_polls(self) -> bool:
        """Whether a poll can carry a row past a cursor."""
        return False

    def pinned(self, now: datetime) -> Self:
        """The same question, in a form whose answer does not move from one page to the next."""
        return self

    def as_query(self, **changes: Any) -> str:
        """The query string that gives this filter, with `changes`. None removes a parameter."""
        values = self.model_dump(mode="json", by_alias=True, exclude_defaults=True) | changes
        return urlencode(
            {
                key: ",".join(value) if isinstance(value, list | tuple) else value
                for key, value in values.items()
                if value not in (None, "")
            },
            safe="/:,",
        )


class ProjectFilter(Filter):
    project: Project = Field("", description="A project id.")
    location: Word = Field("", description="A region.")

    def place(self, through: str = "") -> Q:
        """The condition on a model that has a source and a location."""
        condition = Q()
        if self.project:
            condition &= Q(**{f"{through}source__project": self.project})
        if self.location:
            in_a_zone = Q(**{f"{through}location__startswith": f"{self.location}-"})
            condition &= Q(**{f"{through}location": self.location}) | in_a_zone
        return condition


class ClusterFilter(ProjectFilter):
    cluster: Text = Field("", description="A cluster's full resource name or short id.")

    def named(self, column: str) -> Q:
        return is_named(column, self.cluster)


class Window(Filter):
    start: Moment | None = Field(None, alias="from", description="The first instant included.")
    end: Moment | None = Field(None, alias="to", description="The first instant left out.")

    def model_post_init(self, context: object) -> None:
        if self.start and self.end and self.start >= self.end:
            raise ValueError("`from` must be before `to`.")

    def within(self, column: str) -> Q:
        bounds = {f"{column}__gte": self.start, f"{column}__lt": self.end}
        return Q(**{lookup: bound for lookup, bound in bounds.items() if bound})


def is_named(column: str, name: str) -> Q:
    """Match a column of resource names against a full name or a short id, if one is given."""
    if not name:
        return Q()
    if "/" not in name:
        return Q(**{f"{column}__iendswith": f"/{name}"})
    return Q(**{f"{column}__iexact": canonical_name(name)})


def canonical_name(name: str) -> str:
    """A short id in lower case, or a full name with its project's id rather than its number."""
    if name_part(name, "projects").isdecimal():
        name = with_project_id(name, project_ids())
    return name.strip("/") if "/" in name else name.lower()


def contains(text: str, *columns: str) -> Q:
    return reduce(or_, (Q(**{f"{column}__icontains": text}) for column in columns)) if text else Q()


def id_contains(text: str, column: str) -> Q:
    """Every resource name holds words such as "instances", so a match must reach its last part."""
    in_last_part = Q(**{f"{column}__iregex": f"{re.escape(text)}[^/]*$"})
    # The plain search comes first, to spare most rows the slow one.
    return contains(text, column) & in_last_part if text else Q()


def project_ids() -> dict[str, str]:
    return dict(Source.objects.exclude(number="").values_list("number", "project"))
