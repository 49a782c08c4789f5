"""Trains as a user would, in a process of its own, and measures that process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A benchmark and its training process share a GPU, so neither may claim it whole.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

THIS_CHECKOUT = Path(__file__).resolve().parents[1]
SCRIPT = "train_agent.py"


class Cost(NamedTuple):
    """What one command took, from start to exit."""

    seconds: float
    peak_megabytes: float


def start_training(
    game: str, folder: Path, *flags: object, checkout: Path = THIS_CHECKOUT, script: str = SCRIPT
) -> subprocess.Popen[bytes]:
    """Its log goes to standard error."""
    program = checkout.resolve() / script
    command = [sys.executable, program, "--game", game, "--save-path", folder.resolve(), *flags]
    words = [str(word) for word in command]
    if checkout == THIS_CHECKOUT:
        return subprocess.Popen(words, stdout=sys.stderr)
    # The other checkout's own games and networks come first, and the examples from this one.
    variables = os.environ | {"PYTHONPATH": str(THIS_CHECKOUT)}
    return subprocess.Popen(words, stdout=sys.stderr, cwd=checkout, env=variables)


def train(
    game: str, folder: Path, *flags: object, checkout: Path = THIS_CHECKOUT, script: str = SCRIPT
) -> Cost:
    """Train a new run in `folder`, with that `script` of `checkout`."""
    if folder.exists():
        raise SystemExit(f"{folder} exists, and a resumed run would not be a fair measure.")
    began = time.monotonic()
    process = start_training(game, folder, *flags, checkout=checkout, script=script)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("Training failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(round(time.monotonic() - began, 1), round(peak_bytes / 1e6))
