"""What every part of the story shares."""

from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.site import Site
from fleet.simulator.story.sizes import share_out


class Stage:
    def __init__(self, nodes: int, seed: int, anchor: int) -> None:
        self.anchor = anchor
        self.sizes = share_out(nodes)
        self.training = Site("acme-training", 481_516_234_201, "us-central1-a", seed)
        self.training_east = Site("acme-training", 481_516_234_201, "us-east5-b", seed)
        self.research = Site("acme-research", 271_828_182_845, "europe-west4-b", seed)
        self.serving = Site("acme-serving", 314_159_265_358, "us-west1-a", seed)
        self.moments: set[int] = set()

    def ago(self, *, days: int = 0, hours: int = 0, minutes: int = 0) -> int:
        return self.anchor - days * DAY - hours * HOUR - minutes * MINUTE

    def witness(self, start: int, *minutes_later: float) -> None:
        """Note when a backfill has to poll in order to see something happen."""
        self.moments.update(start + int(minutes * MINUTE) for minutes in minutes_later)
