import signal
import sys
from argparse import ArgumentParser
from typing import Any

from fleet.management.base import FleetCommand, add_address, between
from fleet.management.processes import listen
from fleet.simulator import DEFAULT_NODES, Simulator, StoryCloud


def add_nodes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nodes", type=between(1, 100_000), default=DEFAULT_NODES, help=f"default: {DEFAULT_NODES}"
    )


class Command(FleetCommand):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser, 8001)
        add_nodes(parser)
        parser.add_argument("--seed", type=int, default=1, help="default: 1")

    def handle(
        self, *args: Any, host: str, port: int, nodes: int, seed: int, **options: Any
    ) -> None:
        listen(host, port).close()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        cloud = StoryCloud(nodes, seed)
        with Simulator(cloud, host=host, port=port) as simulator:
            self.say(f"Simulating {', '.join(cloud.projects)}. Point Fleet here with:")
            self.say(f"FLEET_GOOGLE_ENDPOINT={simulator.endpoint}")
            signal.pause()
