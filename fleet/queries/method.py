"""What a report's figures mean. The page and the workbook both carry this."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Definition:
    term: str
    meaning: str


_MEANINGS = {
    "Hours": "Node-hours or GPU-hours. A node has none before it was listed or after it left.",
    "Changes": "A change is dated by the first poll that saw it, and came after the poll before.",
    "Unknown": "All the time between two listings that are over three poll intervals apart.",
    "Working": "Busy, idle, draining or up.",
    "Out": "Down, repairing or drained.",
    "Planned": "Out time within a declared maintenance window.",
    "Availability": "Working ÷ (working + out − planned).",
    "Coverage": "The share of all node-hours that is not unknown.",
    "Utilisation": "(Busy + draining) ÷ (busy + draining + idle).",
    "Outage": "A run of out statuses on one node. It counts if it was seen in the window.",
    "Failure": "An outage that began in the window. Its rate is per node-day working or out.",
    "MTBF": "Working hours ÷ failures.",
    "MTTR": "Out hours ÷ outages, including those still open.",
    "Cost": "The hourly price × unplanned out hours, or × idle hours on reserved nodes.",
}
METHOD = [Definition(term, meaning) for term, meaning in _MEANINGS.items()]
