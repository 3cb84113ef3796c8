from ninja import Router

from fleet.api.lists import add_list, add_value
from fleet.domain.config_diff import Difference
from fleet.queries import changes, disagreements, effects, incidents, offenders, search, step_times
from fleet.queries.operations import OneOperation, OperationFilter
from fleet.queries.selection import GroupFilter

router = Router(tags=["investigation"])

add_list(
    router,
    "/changes",
    "What changed between two moments",
    changes.ChangeFilter,
    changes.ChangeRow,
    changes.list_changes,
)
add_list(
    router,
    "/incidents",
    "Incidents",
    incidents.IncidentFilter,
    incidents.IncidentRow,
    incidents.list_incidents,
)
add_list(
    router,
    "/offenders",
    "Repeat offenders",
    offenders.OffenderFilter,
    offenders.OffenderRow,
    offenders.list_offenders,
)
add_list(
    router,
    "/disagreements",
    "Contradictory states",
    GroupFilter,
    disagreements.DisagreementRow,
    disagreements.list_disagreements,
)
add_list(
    router,
    "/operations/paces",
    "Running steps against their usual time",
    OperationFilter,
    step_times.StepPace,
    step_times.list_step_paces,
)
add_value(
    router,
    "/operations/effect",
    "What changed during an operation",
    OneOperation,
    effects.Effect,
    effects.get_effect,
)
add_list(
    router,
    "/operations/differences",
    "The configuration that changed during an operation",
    OneOperation,
    Difference,
    effects.list_differences,
)
add_list(router, "/search", "Anything, by name", search.SearchFilter, search.Hit, search.search)
