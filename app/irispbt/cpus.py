"""How many cores this process may really use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path


def available_cpus() -> int:
    """The cores in the affinity mask, capped by a container's CPU quota, which `os.cpu_count` ignores."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *(math.ceil(quota) for quota in cgroup_quotas())])


def cgroup_quotas(process: Path = Path("/proc/self")) -> list[float]:
    """Every quota, in cores, on this process's control group and the groups above it, as far as they are mounted."""
    limits = []
    for folder, top in _groups(process):
        for group in (folder, *folder.parents):
            if group.is_relative_to(top):
                names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")  # v2 has one file, and v1 two
                limits.append(" ".join(_read(group / name) for name in names).split())
    # No quota is written "max" in v2 and "-1" in v1.
    return [int(limit[0]) / int(limit[1]) for limit in limits if len(limit) == 2 and limit[0].isdigit()]


def _groups(process: Path) -> Iterator[tuple[Path, Path]]:
    """The group's folder and the mount point, in each hierarchy that can limit the CPU."""
    paths = {}
    for line in _read(process / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = Path(path)
    for line in _read(process / "mountinfo").splitlines():
        _, _, _, root, top, *_, version, _, options = line.split(" ")
        if version in paths and (version == "cgroup2" or "cpu" in options.split(",")):
            # A container may see only a branch, and its own group may even lie outside that.
            below = paths[version].relative_to(root) if paths[version].is_relative_to(root) else ""
            yield Path(top, below), Path(top)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="surrogateescape")
    except OSError:
        return ""
