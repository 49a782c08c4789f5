"""Trains as a user would, in a process of its own, and measures that process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A benchmark and its training process share a GPU, so neither may claim it whole.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

_TRAIN_AGENT = Path(__file__).resolve().parents[1] / "train_agent.py"


class Cost(NamedTuple):
    """What one command took, from start to exit."""

    seconds: float
    peak_megabytes: float


def start_training(game: str, folder: Path, *flags: object) -> subprocess.Popen[bytes]:
    """Its log goes to standard error."""
    command = [sys.executable, _TRAIN_AGENT, "--game", game, "--save-path", folder, *flags]
    return subprocess.Popen([str(word) for word in command], stdout=sys.stderr)


def train(game: str, folder: Path, *flags: object) -> Cost:
    """Train a new run in `folder`."""
    if folder.exists():
        raise SystemExit(f"{folder} exists, and a resumed run would not be a fair measure.")
    began = time.monotonic()
    _, status, usage = os.wait4(start_training(game, folder, *flags).pid, 0)
    if status:
        raise SystemExit("Training failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(round(time.monotonic() - began, 1), round(peak_bytes / 1e6))
