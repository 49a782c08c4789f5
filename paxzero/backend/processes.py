"""Child processes, and the cores that there are for them. Nothing here loads JAX."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

# It finds paxzero where this process did, which need not be installed.
_PROGRAM = (
    "import sys; sys.path.append(sys.argv.pop(1));"
    "from {module} import {function} as main; main(*sys.argv[1:])"
)


def python_command(function: Callable[..., Any], *arguments: str) -> list[str]:
    """The command line of a process that calls one of paxzero's functions."""
    program = _PROGRAM.format(module=function.__module__, function=function.__name__)
    # -P: a user's own files, such as random.py, must not hide the standard library's.
    return [sys.executable, "-P", "-c", program, str(Path(__file__).parents[2]), *arguments]


def usable_cores() -> list[int]:
    """Those that this process may use, where the system says."""
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):
        return process.cpu_affinity()
    return list(range(psutil.cpu_count()))
