"""Every kind of destination. A new one is a module in `destinations` and a line here."""

from fleet.notify.destinations import alertmanager, google_chat, pagerduty, slack, teams, webhook
from fleet.notify.endpoint import Endpoint
from fleet.notify.guard import Networks, evident_addresses, permitted
from fleet.notify.kind import Kind
from fleet.notify.target import Target

KINDS: dict[str, Kind] = {
    "webhook": webhook.KIND,
    "slack": slack.KIND,
    "google_chat": google_chat.KIND,
    "teams": teams.KIND,
    "pagerduty": pagerduty.KIND,
    "alertmanager": alertmanager.KIND,
}


def make_target(kind: str, url: str, routing_key: str, allow: Networks) -> Target:
    """Check what a user typed, or raise UserError. Host names are checked when connecting."""
    target = KINDS[kind].target(url.strip(), routing_key.strip())
    permitted(evident_addresses(Endpoint.parse(target.url).host), allow)
    return target
