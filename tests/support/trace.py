"""A real year of faults on 400 GPU servers (the InfiniteHBD trace), as listings."""

import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

from tests.support import google
from tests.support.reference import reference

ORIGIN = datetime(2025, 1, 1, tzinfo=UTC)
SERVERS = 400
DAY = 86_400


def events():
    """Each event's time, the node's name, and the fault's description or None at its end."""
    trace = reference("fault-trace/fault_trace.json")
    numbers = {server: n for n, server in enumerate(dict.fromkeys(e["node_id"] for e in trace))}
    return [
        (
            ORIGIN + timedelta(days=event["event_time"]),
            f"n-{numbers[event['node_id']]}",
            event["fault_type"]["Desc"] if event["event_type"] == "fault_start" else None,
        )
        for event in trace
    ]


def outages():
    """Worked out without Fleet: each node, start and end, with overlapping faults merged."""
    found, began = [], {}
    for time, down in states():
        found += [(node, began.pop(node), time) for node in began.keys() - down.keys()]
        began |= dict.fromkeys(down.keys() - began.keys(), time)
    return found


def states():
    """The nodes that are down, and why, at every event and every midnight."""
    by_time = defaultdict(list, {ORIGIN + timedelta(days=day): [] for day in range(350)})
    for time, node, fault in events():
        by_time[time].append((node, fault))
    faults, reasons = Counter(), {}
    for time in sorted(by_time):
        for node, fault in by_time[time]:
            faults[node] += 1 if fault else -1
            reasons[node] = fault or reasons.get(node)
        yield time, {node: reasons[node] for node, count in faults.items() if count > 0}


def listing(down):
    return [
        {
            "name": f"{google.CLUSTER}/nodes/{name}",
            "state": "ACTIVE",
            **(
                {"slurmDetails": {"states": ["DOWN"], "reason": down[name]}} if name in down else {}
            ),
        }
        for name in (f"n-{n}" for n in range(SERVERS))
    ]


def line(time, path, body):
    url = f"https://{google.DIRECTOR}/{path}"
    return json.dumps({"observed_at": google.stamp(time), "url": url, "body": body}) + "\n"


def write_recording(path):
    with path.open("w") as file:
        file.write(line(ORIGIN, f"{google.REGION}/clusters", {"clusters": [google.cluster()]}))
        for time, down in states():
            file.write(line(time, f"{google.CLUSTER}/nodes", {"nodes": listing(down)}))
