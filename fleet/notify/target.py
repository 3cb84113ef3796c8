from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Target:
    """Where a destination is reached. The URL is as much a secret as the secret."""

    url: str = field(repr=False)
    secret: str = field(default="", repr=False)
    """A webhook's signing secret, or PagerDuty's routing key."""
