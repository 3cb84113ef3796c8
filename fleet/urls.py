from django.contrib.auth.views import LogoutView
from django.urls import path, re_path, register_converter
from django.urls.converters import StringConverter

from fleet.api.root import api
from fleet.web import (
    accounts,
    backups,
    clusters,
    errors,
    events,
    jobs,
    nodes,
    operations,
    overview,
    sources,
)


class ProjectConverter(StringConverter):
    regex = r"[\w.:-]+"


register_converter(ProjectConverter, "project")

urlpatterns = [
    path("", overview.overview, name="overview"),
    re_path(r"^(?P<name>projects/[\w.:-]+/locations/[\w-]+/\w+/[\w.-]+)$", clusters.cluster),
    path("nodes", nodes.nodes, name="nodes"),
    path("nodes/out", nodes.out_nodes, name="out-nodes"),
    path("nodes/hostlist", nodes.hostlist, name="hostlist"),
    path("nodes/map", clusters.node_map, name="node-map"),
    path("nodes/<int:pk>", nodes.node, name="node"),
    path("operations", operations.operations, name="operations"),
    path("operations/<int:pk>", operations.operation, name="operation"),
    path("events", events.events, name="events"),
    path("backups", backups.backups, name="backups"),
    path("lustre/<int:pk>", backups.lustre, name="lustre"),
    path("jobs", jobs.jobs, name="jobs"),
    path("sources", sources.sources, name="sources"),
    path("add-source", sources.add, name="add-source"),
    path("sources/<project:project>", sources.source, name="source"),
    path("sources/<project:project>/poll", sources.poll, name="poll-source"),
    path("sources/<project:project>/pause", sources.pause, name="pause-source"),
    path("sources/<project:project>/remove", sources.remove, name="remove-source"),
    path("sign-in", accounts.sign_in, name="sign-in"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("setup/<key>", accounts.setup, name="setup"),
    path("api/v1/", api.urls),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
