"""Does SOAP learn more from the same games than optax's optimisers do, each at its best rate?

A new network takes a run's learning steps on fixed games of a shipped model, and sees each position
about twice. The loss is the policy's plus the value's, on other games. The rate is doubled or
halved for as long as that helps.
"""

import argparse
import functools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from threadpoolctl import threadpool_limits

import paxzero
from benchmarks import Rows
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.networks import Context, quickest_form
from paxzero.models.building import build
from paxzero.training import learner, soap
from paxzero.training.optimizer import init_optimizer
from paxzero.training.replay import Examples

MODELS = Path(__file__).parents[1] / "games"
# A shipped model, and the network that learns from its games
CASES: dict[str, tuple[str, str, dict[str, int]]] = {
    "connect_four": ("_connect_four", "agents.game_net.GameNet", {}),
    "connect_four_wide": ("_connect_four", "agents.mlp.ResidualMLP", {"width": 384}),
    "hex": ("_hex_7x7", "agents.game_net.GameNet", {}),
    "othello": ("_othello", "agents.game_net.GameNet", {}),
    "othello_small": ("_othello", "agents.mlp.ResidualMLP", {"width": 64}),
}
OPTIMIZERS: dict[str, dict[str, Any]] = {
    "soap": {},
    # SOAP's momentum, and steps of Adam's size, so that one rate suits the vectors too
    "muon": {"optimizer": "optax.contrib.muon", "optimizer_args": "beta=0.9,consistent_rms=0.2"},
    "adam": {"optimizer": "optax.adam", "optimizer_args": "b2=0.99"},
}
_FIRST_RATES = {"soap": 0.01, "muon": 0.02, "adam": 0.005}
_BATCH_SIZE, _NUM_HELD_OUT, _MOVES_A_GAME = 512, 8192, 30


@functools.cache
def examples_of(name: str, count: int) -> tuple[Any, Examples, Examples]:
    """The model, about `count` of its positions, and those of other games. The value is its own."""
    model = paxzero.open_model(MODELS / f"{name}.safetensors")
    with tempfile.TemporaryDirectory() as scratch:
        num_games = (count + _NUM_HELD_OUT) // _MOVES_A_GAME
        folder = paxzero.write_self_play(model, f"{scratch}/games", num_games, 6, format="npz")
        pieces = [dict(np.load(path)) for path in sorted(folder.iterdir())]
    data: dict[str, Any] = {
        name: np.concatenate([p[name] for p in pieces]) for name in pieces[0] if name != "paxzero"
    }
    value: Any = np.take_along_axis(data["value"], data["player"][:, None], 1)
    context = Context(seat=data["player"], is_chance=data["player"] < 0)
    every = Examples(data["observation"], data["legal"], data["policy"], value, context=context)
    order = np.argsort(data["game"], kind="stable")
    return (
        model,
        rows_of(every, order[_NUM_HELD_OUT:][-count:]),
        rows_of(every, order[:_NUM_HELD_OUT]),
    )


def rows_of(examples: Examples, rows: np.ndarray) -> Examples:
    return jax.tree.map(lambda column: column[rows], examples)


def best_rate(loss_at: Callable[[float], float], rate: float) -> float:
    """One whose neighbours are both worse."""
    while (better := min(rate, rate / 2, rate * 2, key=loss_at)) != rate:
        rate = better
    return rate


def compare(case: str, optimizers: list[str], num_steps: int) -> Rows:
    name, network, sizes = CASES[case]
    model, examples, held_out = examples_of(name, num_steps * _BATCH_SIZE // 2)
    _, env, untrained = build(model.blueprint.game, model.blueprint.game_args, network, sizes)
    shown = functools.partial(learner.with_legal_moves_shown, env)
    test = jit(lambda agent, batch: learner.measure_losses(quickest_form(agent), shown(batch))[1])

    def tuned(optimizer: str) -> dict[str, Any]:
        settings = TrainSettings.parse({"learning_rate": 1, **OPTIMIZERS[optimizer]})
        renew, first_state = jit(soap.with_new_bases), init_optimizer(settings, untrained)
        step = jit(
            lambda agent, state, batch, rate: learner.learn_step(
                settings, agent, state, shown(batch), rate
            )[:2],
            with_ynnpack=True,
        )
        seconds = []

        @functools.cache
        def loss_at(rate: float, count: int = num_steps) -> float:
            agent, state, generator = untrained, first_state, np.random.default_rng(0)
            laps = [generator.permutation(len(examples.legal)) for _ in range(2)]
            began = time.process_time()
            for number, rows in enumerate(np.resize(np.concatenate(laps), (count, _BATCH_SIZE))):
                now = rate * learner.learning_rate(settings, number, number / count)
                agent, state = step(agent, state, rows_of(examples, rows), now)
                if not settings.optimizer and soap.needs_new_bases(number + 1):
                    state = renew(state)
            jax.block_until_ready(agent)
            seconds.append((time.process_time() - began) / count)
            return float(np.nan_to_num(test(agent, held_out).total(settings), nan=np.inf))

        rate = best_rate(loss_at, _FIRST_RATES[optimizer])
        return {
            "rate": rate,
            "loss": round(loss_at(rate), 4),
            "loss_with_half_the_steps": round(loss_at(rate, num_steps // 2), 4),
            "cpu_ms_a_step": round(1000 * min(seconds), 1),
        }

    for optimizer in optimizers:
        with threadpool_limits(1):  # as in a run
            yield {"case": case, "optimizer": optimizer, **tuned(optimizer)}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=["soap", "muon"])
    parser.add_argument("--steps", type=int, default=400)


def measure(options: argparse.Namespace) -> Rows:
    for case in options.cases:
        yield from compare(case, options.optimizers, options.steps)
