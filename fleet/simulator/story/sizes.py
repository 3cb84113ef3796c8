"""Shares a number of nodes out among the node sets and pools of the story."""

from itertools import accumulate, pairwise

_NODE_SETS = {
    "train-a-a3u": 192,
    "train-a-spot": 24,
    "train-b-a4": 96,
    "train-b-flex": 16,
    "eval-l4": 24,
    "research-a3m": 40,
    "research-spot": 40,
    "research-flex": 48,
    "serve-l4": 40,
}
# These never grow: a training cluster is answered in one piece, with no paging.
_POOLS = {
    "eval-shared": 4,
    "foundation-login": 1,
    "foundation-a4": 48,
    "finetune-h100": 12,
    "distill-login": 1,
    "distill-a3m": 6,
    "align-login": 1,
    "align-h100": 3,
    "sandbox-login": 1,
    "sandbox-l4": 3,
}
DEFAULT_NODES = sum(_NODE_SETS.values()) + sum(_POOLS.values())
BATCH_CLUSTERS = [f"batch-{number:02}" for number in range(1, 16)]
_BATCH_CLUSTERS_FROM = 2_000


def share_out(nodes: int) -> dict[str, int]:
    """Sizes by the prefix of the nodes' names. They add up to exactly `nodes`."""
    if nodes <= DEFAULT_NODES:
        return _in_proportion(nodes, _NODE_SETS | _POOLS)
    weights = dict(_NODE_SETS)
    if nodes >= _BATCH_CLUSTERS_FROM:
        weights |= {f"{cluster}-a3m": 128 for cluster in BATCH_CLUSTERS}
    return _in_proportion(nodes - sum(_POOLS.values()), weights) | _POOLS


def _in_proportion(total: int, weights: dict[str, int]) -> dict[str, int]:
    whole = sum(weights.values())
    # Rounding the running total up gives the first node to the first set, and loses none.
    bounds = [-(-total * part // whole) for part in accumulate(weights.values(), initial=0)]
    return {name: end - start for name, (start, end) in zip(weights, pairwise(bounds), strict=True)}
