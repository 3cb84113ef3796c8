"""Template tags for links, charts and controls."""

from datetime import datetime
from html import unescape
from typing import Any

import msgspec
from django import template
from django.forms.utils import flatatt
from django.template.context import RequestContext
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import slugify

from fleet.charts.figures import Figure
from fleet.domain import wording
from fleet.domain.names import short_name
from fleet.domain.tally import Tally
from fleet.queries.filters import Filter
from fleet.web import links
from fleet.web.formats import number, when, words

register = template.Library()
register.simple_tag(links.link)
register.simple_tag(links.cluster_link)
register.simple_tag(links.node_link)


@register.simple_tag
def bar(tally: Tally, **query: Any) -> SafeString:
    """A small stacked bar. It repeats links that stand beside it, so the keyboard skips it."""
    address = links.link("nodes", **query)
    segments = format_html_join(
        "",
        '<a class="is-{0}" style="flex:{1}" href="{2}{3}status={0}" '
        'title="{4} {0}" tabindex="-1"></a>',
        (
            (name, n, address, "&" if "?" in address else "?", number(n))
            for name, n in tally.present()
        ),
    )
    return format_html('<span class="bar" aria-hidden="true">{}</span>', segments)


@register.simple_tag
def chart(name: str, figure: Figure, description: str) -> SafeString:
    """The figure sits beside its plot, so that a refresh can swap the one and keep the other."""
    keys = format_html_join(
        "",
        '<label class="status is-{1}"><input type="checkbox" id="{2}" checked>{0}</label>',
        (
            (unescape(trace["name"]), trace["meta"], slugify(f"{name}-{trace['name']}"))
            for trace in figure["data"]
        ),
    )
    close_up = figure["layout"].get("meta", {}).get("close_up")
    return format_html(
        '<figure id="{0}" class="chart" aria-label="{1}" data-figure="{2}">'
        '<div class="legend">{4}'
        '<button type="button" class="quiet" name="close-up"{5}>Magnify out nodes</button>'
        '<button type="button" class="quiet" name="reset">Reset zoom</button></div>'
        '<div id="{0}-plot" style="min-height:{3}px" hx-morph-skip></div></figure>',
        name,
        description,
        msgspec.json.encode(figure).decode(),
        figure["layout"]["height"],
        keys,
        "" if close_up else " hidden",
    )


@register.simple_tag
def exports(route: str, matching: Filter | None = None, **query: Any) -> SafeString:
    """Links to exactly the rows of a table, from the REST route that shares its query."""
    anchors = format_html_join(
        "",
        '<a href="{}" download>{}</a>',
        (
            (links.link(f"api:{route}", matching, **query, format=kind), kind.upper())
            for kind in ("csv", "xlsx", "ndjson")
        ),
    )
    return format_html('<span class="exports">Export{}</span>', anchors)


@register.simple_tag(takes_context=True)
def here(context: RequestContext, **changes: Any) -> str:
    """This page with some parameters changed, from its first row."""
    query = {name: ",".join(values) for name, values in context.request.GET.lists()}
    changed = {name.rstrip("_"): value for name, value in changes.items()}
    return links.with_query(context.request.path, query | {"cursor": None} | changed)


@register.simple_tag
def options(choices: Any, chosen: Any = "") -> SafeString:
    """A select's options. A chosen value that is not among them is added, so that it shows."""
    current = ",".join(chosen) if isinstance(chosen, list | tuple) else str(chosen or "")
    labels = choices if isinstance(choices, dict) else {c: c.replace("_", " ") for c in choices}
    labels = {str(value): label for value, label in labels.items()}
    if current and current not in labels:
        labels[current] = short_name(current).replace(",", ", ")
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        (
            (value, " selected" if value == current else "", label)
            for value, label in labels.items()
        ),
    )


@register.simple_tag(takes_context=True)
def keep(context: RequestContext, fields: str) -> SafeString:
    """Hidden inputs that carry over the parameters for which a form has no field of its own."""
    own = {*fields.split(), "cursor"}
    kept = ((k, v) for k, values in context.request.GET.lists() if k not in own for v in values)
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', kept)


@register.simple_tag(takes_context=True)
def other_filters(context: RequestContext, controls: str) -> SafeString:
    """A chip for each filter that has no control on the page, so that none applies unseen."""
    shown = {*controls.split(), "cursor"}
    return format_html_join(
        "",
        '<a href="{}" aria-current="true" title="Remove this filter">{}: {} ×</a>',
        (
            (here(context, **{name: None}), words(name), _chip_text(context["matching"], name))
            for name, values in context.request.GET.lists()
            if "".join(values).strip() and name not in shown
        ),
    )


def _chip_text(matching: Filter, name: str) -> str:
    value = matching.model_dump(by_alias=True)[name]
    if isinstance(value, datetime):
        return when(value)
    text = ", ".join(value) if isinstance(value, tuple) else str(value)
    return wording.clipped(short_name(text) if text.startswith("projects/") else text, 40)


@register.simple_tag(takes_context=True)
def sortable(context: RequestContext, column: str, label: str) -> SafeString:
    current = context["matching"].sort
    order = {column: "ascending", f"-{column}": "descending"}.get(current, "none")
    address = here(context, sort=f"-{column}" if current == column else column)
    return format_html('<th aria-sort="{}"><a href="{}">{}</a></th>', order, address, label)


@register.simple_tag
def copyable(text: str) -> SafeString:
    return format_html(
        '<p class="copyable"><code>{}</code><button type="button" data-copy="{}">Copy</button></p>',
        wording.clipped(text, 300),
        text,
    )


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, view: str, label: str, **query: Any) -> SafeString:
    current = "page" if context.request.path == links.link(view) else ""
    address = links.link(view, **query)
    return format_html(
        '<a href="{}"{}>{}</a>', address, flatatt({"aria-current": current or None}), label
    )


@register.simple_tag
def pairs(mapping: dict[str, str]) -> SafeString:
    return format_html_join("", '<code class="pair">{}={}</code> ', sorted(mapping.items()))
