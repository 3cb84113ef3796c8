import os
import signal
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.utils import timezone

from fleet import environment
from fleet.domain.errors import UserError
from fleet.management.base import FleetCommand, add_port
from fleet.management.commands.simulate import add_nodes
from fleet.management.demo_history import backfill
from fleet.management.processes import listen, run_together
from fleet.simulator import Simulator, StoryCloud

_LOOPBACK = "127.0.0.1"


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_port(parser)
        add_nodes(parser)

    def handle(self, *args: Any, port: int, nodes: int, **options: Any) -> None:
        if not settings.FLEET_DEMO:
            raise UserError("Start the demo with `fleet demo`, which gives it its own database.")
        listen(_LOOPBACK, port).close()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        self.say(f"Polling three weeks of a simulated fleet of {nodes:,} nodes…")
        now = timezone.now()
        cloud = StoryCloud(nodes, now=now)
        with Simulator(cloud) as simulator:
            backfill(simulator, cloud, nodes, now)
            os.environ[environment.GOOGLE_ENDPOINT.name] = simulator.endpoint
            run_together(_LOOPBACK, port)
