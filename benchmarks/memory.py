"""What do ten times the simulations, games or replay buffer cost in time and memory?

Each row is a short Connect Four run. Its memory is beside the estimate that a run makes.
"""

import argparse

from benchmarks import Rows
from benchmarks.shared.training import CONNECT_FOUR, temporary_run
from paxzero.backend.memory_limit import BASE_BYTES
from paxzero.base.settings import TrainSettings, flag
from paxzero.models.building import build
from paxzero.runs.memory import estimate_memory

_BASE = {"num_simulations": 64, "num_games": 512, "replay_size": 1_000_000}
_SHORT = {"moves_per_round": 1, "rounds_per_iteration": 2, "num_iterations": 2, "eval_interval": 0}


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def measure(options: argparse.Namespace) -> Rows:
    _, env, agent = build(CONNECT_FOUR, {}, None, {})
    for sizes in [_BASE, *(_BASE | {name: 10 * size} for name, size in _BASE.items())]:
        settings = sizes | _SHORT
        parts = estimate_memory(TrainSettings.parse(settings), env, agent)
        flags = [f"{flag(name)}={value}" for name, value in settings.items()]
        with temporary_run(CONNECT_FOUR, *flags) as (run, cost):
            speed = run.read_metrics()[-1]["positions_per_second"]
        yield {
            **sizes,
            "seconds_a_round": round(sizes["num_games"] / speed, 2),
            "peak_megabytes": cost.peak_megabytes,
            "estimated_megabytes": round((BASE_BYTES + sum(parts.values())) / 1e6),
        }
