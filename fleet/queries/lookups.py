from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet

from fleet.domain.errors import NotFoundError

ModelT = TypeVar("ModelT", bound=Model)
RowT = TypeVar("RowT")


def found(rows: QuerySet[ModelT], noun: str) -> ModelT:
    """The latest of `rows`."""
    row = rows.order_by("pk").last()
    if row is None:
        raise NotFoundError(f"There is no such {noun}.")
    return row


def copied(row_type: type[RowT], model: Model, **given: object) -> RowT:
    """A row whose fields, apart from those `given`, are the model's of the same name."""
    names = cast("Any", row_type).__match_args__
    return row_type(
        **{name: given[name] if name in given else getattr(model, name) for name in names}
    )
