import re
from functools import lru_cache

_A_SERIES = re.compile(r"a\d[a-z]*-[a-z]+-(\d+)g\b")
_G_SERIES = re.compile(r"(g[24])-[a-z]+-(\d+)")
_G2_GPUS = {24: 2, 48: 4, 96: 8}
_G4_CPUS_PER_GPU = 48


@lru_cache(maxsize=256)
def gpu_count(machine_type: str) -> float:
    """Small G4 machines have a fraction of a GPU. TPUs are not counted."""
    if match := _A_SERIES.match(machine_type):
        return int(match[1])
    if match := _G_SERIES.match(machine_type):
        cpus = int(match[2])
        return _G2_GPUS.get(cpus, 1) if match[1] == "g2" else cpus / _G4_CPUS_PER_GPU
    return 0
