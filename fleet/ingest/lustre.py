from fleet.domain.feeds import FeedKind, Pace
from fleet.domain.lustre import ExportFacts, LustreFacts
from fleet.domain.names import in_project, name_part
from fleet.domain.time import is_stale
from fleet.ingest.discovery import add_feeds
from fleet.ingest.listed import Difference
from fleet.ingest.poll import Outcome, Poll
from fleet.store.models import Export, ExportWatch, Lustre


def record_instances(poll: Poll, listed: list[LustreFacts]) -> Outcome:
    source = poll.source
    watched = [facts for facts in listed if source.watches(name_part(facts.name, "locations"))]
    stored = Lustre.objects.filter(source=source)
    if poll.location != "-":
        stored = stored.filter(location=poll.location)
    difference = Difference(poll, stored, watched)
    difference.write()
    difference.mark_gone()
    zones = (poll.own_name(facts.name).rsplit("/", 2)[0] for facts in watched)
    add_feeds(source, FeedKind.LUSTRE_OPERATIONS, zones)
    return Outcome.slow_if_empty(len(watched))


def record_exports(poll: Poll, listed: list[ExportFacts]) -> Outcome:
    stored = Export.objects.filter(source=poll.source, location=poll.location)
    difference = Difference(poll, stored, listed)
    difference.write(
        {
            name: {
                "lustre": in_project(facts.lustre, poll.source.project),
                "state": facts.state.value,
            }
            for name, facts in difference.changed.items()
        }
    )
    difference.mark_gone()
    _extend_watch(poll, listed)
    return Outcome(len(listed), Pace.NORMAL)


def _extend_watch(poll: Poll, listed: list[ExportFacts]) -> None:
    """Google keeps operations for an unknown time, so a pause in polling may have hidden some.

    It has not if an export from before the pause is still listed.
    """
    zone = {"source": poll.source, "location": poll.location}
    watch = ExportWatch.objects.filter(**zone).order_by("end").last()
    if watch and (
        not is_stale(watch.end, poll.interval, poll.at)
        or any(export.started_at <= watch.end for export in listed)
    ):
        watch.end = max(watch.end, poll.at)
        watch.save(update_fields=["end"])
    else:
        ExportWatch.objects.create(**zone, start=poll.at, end=poll.at)
