"""How much of the computer this process may use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """The cores that this process may use, which in a container are fewer than it can see."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    quota_files = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
    for names in quota_files:
        with suppress(OSError, ValueError):  # no such file, or "max"
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, text.split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def usable_bytes() -> int:
    """A container's limit on memory, or the one that Binder and JupyterHub state."""
    limits = [os.environ.get("MEM_LIMIT", "")]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError):
            limits.append(Path("/sys/fs/cgroup", name).read_text().strip())
    return min((int(each) for each in limits if each.isdecimal()), default=sys.maxsize)
