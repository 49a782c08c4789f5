"""How much of the host's memory this process may take."""

import functools
from contextlib import suppress
from pathlib import Path

import psutil

BASE_BYTES = 700_000_000  # Python, JAX and the compiler, by `python -m benchmarks memory`
_CGROUPS, _OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


@functools.cache
def memory_limit() -> int:
    """The least of the machine's memory, a container's or job's limit, and `ulimit -v`."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits() -> list[int]:
    """Those of the process's own group and of the groups above it, in cgroups 2 and 1."""
    limits = []
    for line in _OWN_CGROUP.read_text().splitlines() if _OWN_CGROUP.exists() else ():
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        file = "memory.limit_in_bytes" if controllers else "memory.max"
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                limits.append(int((_CGROUPS / controllers / folder / file).read_text()))
    return limits
