"""How many cores this process may really use."""

import math
import os
from pathlib import Path


def available_cpus() -> int:
    """The cores in the affinity mask, capped by a container's CPU quota, which `os.cpu_count` ignores."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *(math.ceil(quota) for quota in cgroup_quotas())])


def cgroup_quotas(root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> list[float]:
    """Every quota, in cores, on this process's control group and the groups above it."""
    limits = [_words(root / "cpu/cpu.cfs_quota_us") + _words(root / "cpu/cpu.cfs_period_us")]  # cgroup v1
    group = next((Path(line[4:]) for line in _words(membership) if line.startswith("0::/")), Path())
    limits += [_words(root / folder / "cpu.max") for folder in (group, *group.parents)]
    # No quota is written "max" in v2 and "-1" in v1.
    return [int(limit[0]) / int(limit[1]) for limit in limits if len(limit) == 2 and limit[0].isdigit()]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
