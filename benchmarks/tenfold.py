"""What ten times the simulations, games or replay size costs in time and memory.

Each row is a short Connect Four training run. Its memory is beside the estimate that a run makes.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from paxzero.backend.memory_limit import BASE_BYTES
from paxzero.base.settings import TrainSettings, flag
from paxzero.runs.memory import estimate_memory
from paxzero.storage.blueprint import build
from side_by_side import show
from training_run import train

GAME = "games.connect_four.Connect4Game"
_BASE = {"num_simulations": 64, "num_games": 512, "replay_size": 1_000_000}
_SHORT = {"moves_per_round": 1, "rounds_per_iteration": 2, "num_iterations": 2, "eval_interval": 0}


def measure(sizes: dict[str, int]) -> dict[str, Any]:
    flags = sizes | _SHORT
    _, env, agent = build(GAME, {}, None, {})
    estimate = BASE_BYTES + sum(estimate_memory(TrainSettings.parse(flags), env, agent).values())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "run"
        cost = train(GAME, folder, *(f"{flag(name)}={value}" for name, value in flags.items()))
        last = json.loads((folder / "metrics.jsonl").read_text().splitlines()[-1])
    return {
        **sizes,
        "seconds_a_round": round(sizes["num_games"] / last["positions_per_second"], 2),
        "peak_megabytes": cost.peak_megabytes,
        "estimated_megabytes": round(estimate / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    cases = [_BASE, *(_BASE | {name: 10 * size} for name, size in _BASE.items())]
    show([measure(sizes) for sizes in cases], options.json)


if __name__ == "__main__":
    main()
