from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleet.domain.status import OUT, STATUSES
from fleet.queries.availability import ReportFilter, list_availability
from fleet.queries.counts import histogram
from fleet.queries.history import HistoryFilter, list_history
from fleet.queries.nodes import NodeFilter, list_nodes
from fleet.queries.outages import OutageFilter, list_outages
from fleet.queries.paging import every_row
from fleet.store.models import Silence
from tests.support.histories import each_second, histories, moment, scratch_cluster, write

pytestmark = pytest.mark.django_db

seconds = st.integers(-100, 12_000) | st.sampled_from([2400, 3000, 6000])


@given(histories(), st.sampled_from([0, 100, 181, 5000]), st.tuples(seconds, seconds).map(sorted))
def test_every_report_equals_a_count_of_each_second(listings, since_last, window):
    start, end = window[0], window[1] + 1
    now = listings[-1].second + since_last
    by_node, by_nodeset, planned = Counter(), Counter(), 0
    for second, listing, observed in each_second(listings, now):
        for name, (status, _, nodeset) in listing.nodes.items() if start <= second < end else []:
            by_node[name, status if observed else "unknown"] += 1
            by_nodeset[nodeset, status if observed else "unknown"] += 1
            planned += observed and status in OUT and nodeset == "x" and 500 <= second < 4000
    by_status = Counter()
    for (_, status), count in by_node.items():
        by_status[status] += count

    with scratch_cluster():
        for listing in listings:
            write(listing)
        asked = {"start": moment(start), "end": moment(end)}
        Silence.objects.create(
            maintenance=True, nodeset="x", starts_at=moment(500), ends_at=moment(4000)
        )

        def reported(by):
            rows = every_row(list_availability, ReportFilter(by=by, **asked), moment(now))
            assert sum(row.planned_hours for row in rows) * 3600 == pytest.approx(planned)
            hours = {(getattr(r, by), s): getattr(r, f"{s}_hours") for r in rows for s in STATUSES}
            return {key: round(value * 3600, 6) for key, value in hours.items() if value}

        assert reported("node") == by_node
        assert reported("nodeset") == by_nodeset
        ledger = every_row(list_outages, OutageFilter(**asked), moment(now))
        out = by_status["down"] + by_status["drained"]
        assert sum(row.hours_in_window for row in ledger) * 3600 == pytest.approx(out)
        points = every_row(list_history, HistoryFilter(**asked), moment(now))
        for status in STATUSES:
            charted = sum(getattr(point, status) * point.seconds for point in points)
            assert charted == pytest.approx(by_status[status], abs=1)


@given(histories())
def test_outages_are_the_runs_of_out_statuses(listings):
    expected = []
    for name in ("n-1", "n-2", "n-3"):
        out = [each.nodes.get(name, [""])[0] in ("down", "drained") for each in listings]
        turns = [n for n, (was, now) in enumerate(pairwise([False, *out])) if was != now]
        times = [*(moment(listings[n].second) for n in turns), None]
        expected += [
            (start, name, end) for start, end in zip(times[::2], times[1::2], strict=False)
        ]
    with scratch_cluster():
        for listing in listings:
            write(listing)
        rows = every_row(list_outages, OutageFilter(), moment(listings[-1].second))
        assert sorted((row.start, row.node, row.end) for row in rows) == sorted(expected)


@given(histories(), st.sampled_from([0, 0.5, 0.99]))
def test_a_past_moment_shows_what_the_live_view_showed_then(listings, how_far):
    def view(now, at=None):
        nodes = every_row(list_nodes, NodeFilter(at=at), now)
        shown = [(n.name, n.status, n.reason, n.nodeset, n.since, n.stale) for n in nodes]
        out = every_row(list_nodes, NodeFilter(at=at, status="out"), now)
        assert out == [node for node in nodes if node.status in OUT]
        return shown, histogram(NodeFilter(at=at), now).counts

    end = listings[-1].second + 200
    with scratch_cluster():
        live = {}
        for listing, until in zip(
            listings, [*(each.second for each in listings[1:]), end], strict=True
        ):
            write(listing)
            time = moment(listing.second + int(how_far * (until - listing.second)))
            in_gap = until - listing.second > 3 * listing.interval and time > moment(listing.second)
            live[time] = (view(time), in_gap)
        for time, ((nodes, counts), in_gap) in live.items():
            past_nodes, past_counts = view(moment(end), time)
            if in_gap:
                assert [node[:2] for node in past_nodes] == [(node[0], "unknown") for node in nodes]
                assert past_counts["unknown"] == sum(past_counts.values()) == len(nodes)
            else:
                assert (past_nodes, past_counts) == (nodes, counts)
