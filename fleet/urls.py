from django.contrib.auth.views import LogoutView
from django.urls import path, re_path, register_converter
from django.urls.converters import StringConverter

from fleet.api.metrics import metrics
from fleet.api.root import api
from fleet.web import (
    access,
    accounts,
    alerts,
    backups,
    changes,
    clusters,
    destinations,
    errors,
    events,
    incidents,
    jobs,
    nodes,
    operations,
    overview,
    prices,
    reports,
    rules,
    search,
    sources,
)


class ProjectConverter(StringConverter):
    regex = r"[\w.:-]+"


register_converter(ProjectConverter, "project")

urlpatterns = [
    path("", overview.overview, name="overview"),
    re_path(r"^(?P<name>projects/[\w.:-]+/locations/[\w-]+/\w+/[\w.-]+)$", clusters.cluster),
    path("search", search.find, name="search"),
    path("alerts", alerts.alerts, name="alerts"),
    path("alerts/<int:pk>", alerts.alert, name="alert"),
    path("alerts/<int:pk>/acknowledge", alerts.acknowledge, name="acknowledge"),
    path("alerts/silences", alerts.silence_list, name="silences"),
    path("alerts/silences/new", alerts.add_silence, name="add-silence"),
    path("alerts/silences/<int:pk>/end", alerts.end_silence, name="end-silence"),
    path("alerts/rules", rules.rules, name="rules"),
    path("alerts/rules/new", rules.rule, name="add-rule"),
    path("alerts/rules/preview", rules.rule_preview, name="rule-preview"),
    path("alerts/rules/<int:pk>", rules.rule, name="rule"),
    path("alerts/rules/<int:pk>/delete", rules.delete, name="delete-rule"),
    path("alerts/destinations", destinations.destinations, name="destinations"),
    path("alerts/destinations/new", destinations.add, name="add-destination"),
    path("alerts/destinations/<int:pk>/test", destinations.test, name="test-destination"),
    path("alerts/destinations/<int:pk>/delete", destinations.delete, name="delete-destination"),
    path("alerts/deliveries/<int:pk>/redeliver", destinations.redeliver, name="redeliver"),
    path("changes", changes.changes, name="changes"),
    path("incidents", incidents.incidents, name="incidents"),
    path("incidents/<int:pk>", incidents.incident, name="incident"),
    path("nodes", nodes.nodes, name="nodes"),
    path("nodes/out", nodes.out_nodes, name="out-nodes"),
    path("nodes/offenders", nodes.offenders, name="offenders"),
    path("nodes/disagreements", nodes.disagreements, name="disagreements"),
    path("nodes/hostlist", nodes.hostlist, name="hostlist"),
    path("nodes/map", clusters.node_map, name="node-map"),
    path("nodes/<int:pk>", nodes.node, name="node"),
    path("operations", operations.operations, name="operations"),
    path("operations/<int:pk>", operations.operation, name="operation"),
    path("events", events.events, name="events"),
    path("backups", backups.backups, name="backups"),
    path("lustre/<int:pk>", backups.lustre, name="lustre"),
    path("jobs", jobs.jobs, name="jobs"),
    path("reports", reports.report, name="reports"),
    path("reports/outages", reports.outages, name="outages"),
    path("settings/prices", prices.prices, name="prices"),
    path("settings/users", access.users, name="users"),
    path("settings/users/<int:pk>", access.user, name="user"),
    path("settings/tokens", access.tokens, name="tokens"),
    path("settings/tokens/<int:pk>/revoke", access.revoke, name="revoke-token"),
    path("settings/audit", access.audit, name="audit"),
    path("sources", sources.sources, name="sources"),
    path("settings/add-source", sources.add, name="add-source"),
    path("sources/<project:project>", sources.source, name="source"),
    path("sources/<project:project>/poll", sources.poll, name="poll-source"),
    path("sources/<project:project>/pause", sources.pause, name="pause-source"),
    path("sources/<project:project>/remove", sources.remove, name="remove-source"),
    path("sign-in", accounts.sign_in, name="sign-in"),
    path("sign-in/oidc", accounts.begin_oidc, name="oidc"),
    path("sign-in/oidc/callback", accounts.finish_oidc, name="oidc-callback"),
    path("settings/password", accounts.change_password, name="password"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("setup/<key>", accounts.setup, name="setup"),
    path("metrics", metrics),
    path("api/v1/", api.urls),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
