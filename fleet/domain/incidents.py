"""An incident is three or more outages in a cluster, each within five minutes of the last."""

from fleet.domain.time import MINUTE

INCIDENT_SIZE = 3
INCIDENT_GAP = 5 * MINUTE
