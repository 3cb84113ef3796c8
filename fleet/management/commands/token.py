from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from fleet.actions.tokens import TokenInput, create_token, revoke_token
from fleet.domain.roles import COMMAND_LINE
from fleet.management.base import FleetCommand, between
from fleet.queries.access import list_tokens
from fleet.queries.filters import Filter
from fleet.queries.paging import every_row


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True, metavar="create|list|revoke")
        create = verbs.add_parser("create", help="print a new token")
        create.add_argument("name")
        create.add_argument("--role", help="viewer (the default), operator or admin")
        create.add_argument("--expires", metavar="DATE", help="default: never")
        verbs.add_parser("list", help="show each token's id, role, state and name")
        verbs.add_parser("revoke").add_argument("id", type=between(1, 2**63 - 1))

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "create":
            given = {
                "name": options["name"],
                "role": options["role"],
                "expires_at": options["expires"],
            }
            self.say(create_token(COMMAND_LINE, TokenInput.parse(given))[1])
        elif verb == "revoke":
            revoke_token(COMMAND_LINE, options["id"])
        else:
            for row in every_row(list_tokens, Filter(), timezone.now()):
                self.say(f"{row.id:<5} {row.role:<9} {row.state:<8} {row.name}")
