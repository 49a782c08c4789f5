"""Where a training run's time goes, and how near the network comes to the machine's matmul peak."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from typing import Any

import paxzero

# isort: split
import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.operations import count_operations
from paxzero.base.settings import TrainSettings
from paxzero.game.functional import batched_policy
from paxzero.game.networks import quickest_form
from paxzero.game.positions import Positions, advance, legal_actions, observe
from paxzero.runs.reports import Metrics, Progress, Report, Started
from paxzero.runs.run import train
from paxzero.storage.blueprint import build
from paxzero.training.precision import at_its_precision, suits_ynnpack
from paxzero.training.state import new_state
from paxzero.training.trainer import Trainer
from side_by_side import best_times

_KEY = np.zeros(2, np.uint32)


def profile_run(game: str, minutes: float) -> tuple[TrainSettings, dict[str, float]]:
    """Train, and add up the seconds that lead to each kind of report."""
    seconds = dict.fromkeys(["imports", "compiling", "rounds", "saving_and_evaluating"], 0.0)
    last = paxzero.IMPORTED_AT

    def clock(report: Report) -> None:
        nonlocal last
        phases = {
            Started: "imports",
            Progress: "rounds" if seconds["compiling"] else "compiling",
            Metrics: "saving_and_evaluating",
        }
        if phase := phases.get(type(report)):
            now = time.monotonic()
            seconds[phase], last = seconds[phase] + now - last, now

    with tempfile.TemporaryDirectory() as folder:
        given = TrainSettings(game=game, minutes=minutes, save_path=folder)
        return train(given, clock, lambda: False, paxzero.IMPORTED_AT).settings, seconds


def best_time(work: Callable[[], Any]) -> float:
    return best_times({"": work}, repeats=5)[""]


def profile_round(settings: TrainSettings) -> tuple[dict[str, float], float]:
    """The seconds that a round's parts take, each alone, and the network's GFLOP/s."""
    _, env, agent = build(str(settings.game), {}, None, {})
    settings = settings.model_copy(update={"eval_interval": 0})
    trainer = Trainer(settings, env, agent, new_state(settings, env, agent))
    trainer.store(trainer.start_playing(_KEY))
    games, calls = (
        trainer.state.games.positions,
        settings.moves_per_round * (settings.num_simulations + 1),
    )

    def play_rules(games: Positions, _: None) -> tuple[Positions, jax.Array]:
        after = advance(games, jnp.argmax(legal_actions(games), -1)).positions
        return after, observe(after)

    def call_network(agent: Any, observation: jax.Array) -> Any:
        return batched_policy(agent, observation)[1]

    def call_in_turn(agent: Any, observations: jax.Array) -> Any:
        as_in_self_play = quickest_form(at_its_precision(settings, agent))
        return jax.lax.map(lambda x: call_network(as_in_self_play, x), observations)

    rules = jit(lambda games: jax.lax.scan(play_rules, games, length=calls))
    network = jit(call_in_turn, with_ynnpack=suits_ynnpack(settings, agent))
    _, observations = rules(games)
    seconds = {
        "rules": best_time(lambda: rules(games)),
        "network": best_time(lambda: network(agent, observations)),
    }
    playing = best_time(lambda: trainer.start_playing(_KEY).result())
    seconds["tree"] = playing - sum(seconds.values())
    rates = [0.0] * 64  # with one renewal of the optimiser's bases
    learning = best_time(lambda: trainer.learn(np.random.default_rng(0), rates, steps_before=64))
    seconds["learner"] = learning * trainer.steps_per_round / len(rates)
    flops = 2 * count_operations(call_in_turn, agent, observations).products
    return seconds, flops / seconds["network"] / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="games.connect_four.Connect4Game")
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    settings, run = profile_run(options.game, options.minutes)
    one_round, network_gflops = profile_round(settings)
    matrix = jnp.ones((2048, 2048))
    peak_gflops = 2 * 2048**3 / best_time(lambda: matrix @ matrix) / 1e9
    figures = {
        "seconds_to_first_move": run["imports"] + run["compiling"],
        **{f"run_percent_{name}": 100 * s / sum(run.values()) for name, s in run.items()},
        **{f"round_percent_{n}": 100 * s / sum(one_round.values()) for n, s in one_round.items()},
        "matmul_peak_gflops": peak_gflops,
        "network_percent_of_peak": 100 * network_gflops / peak_gflops,
    }
    figures = {name: round(value, 1) for name, value in figures.items()}
    lines = (f"{name:<36}{value:>7}" for name, value in figures.items())
    print(json.dumps(figures) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
