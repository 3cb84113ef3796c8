from typing import Annotated

from pydantic import Field

from fleet.actions.action import Input, action, audit
from fleet.domain.roles import Actor, Role
from fleet.queries.filters import AnyCase, Title
from fleet.store.models import Price


class PriceInput(Input):
    machine_type: Annotated[Title, AnyCase]
    per_hour: float | None = Field(None, ge=0, le=1e9, description="Empty to remove the price.")


@action(Role.ADMIN)
def set_prices(actor: Actor, prices: list[PriceInput]) -> None:
    stored = dict(Price.objects.values_list("machine_type", "per_hour"))
    for price in prices:
        if price.per_hour == stored.get(price.machine_type):
            continue
        if price.per_hour is None:
            Price.objects.filter(pk=price.machine_type).delete()
        else:
            Price.objects.update_or_create(
                pk=price.machine_type, defaults={"per_hour": price.per_hour}
            )
        audit(actor, "set price", price.machine_type, str(price.per_hour))
