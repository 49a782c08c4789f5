"""Does a user's pax, Flax or Equinox network run as fast as the same one built in?

Each is `ResidualMLP` for Connect Four, written with its library's own layers. The figures are
thousands a second on one core: of simulations in a search, and of positions in a learning step.
"""

import argparse
import functools
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from agents.mlp import ResidualMLP
from benchmarks import Rows
from benchmarks.shared.timing import best_times
from games.connect_four import Connect4Game
from paxzero import engine
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.wrapped_networks import as_agent
from paxzero.training import learner
from paxzero.training.optimizer import init_optimizer
from paxzero.training.precision import at_its_precision, suits_ynnpack
from paxzero.training.replay import Examples

_NUM_GAMES, _NUM_SIMULATIONS, _BATCH_SIZE = 256, 8, 1024


def forward(layers: Any, boards: jax.Array) -> tuple[jax.Array, jax.Array]:
    x = boards.reshape(*boards.shape[:-2], -1).astype(jnp.float32)
    x = jax.nn.relu(layers[0](jnp.concatenate([jax.nn.relu(x), jax.nn.relu(-x)], -1)))
    for layer in layers[1:-1]:
        x += jax.nn.relu(layer(x))
    outputs = layers[-1](x)
    return outputs[..., :-1], jnp.tanh(outputs[..., -1])


class InPax(pax.Module):
    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        super().__init__()
        self.layers = [pax.Linear(*pair) for pair in sizes]

    def __call__(self, boards: jax.Array, batched: bool) -> Any:
        return forward(self.layers, boards)


class InFlax(nnx.Module):
    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        rngs = nnx.Rngs(0)
        self.layers = nnx.List([nnx.Linear(*pair, rngs=rngs) for pair in sizes])

    def __call__(self, boards: jax.Array) -> Any:
        return forward(list(self.layers), boards)


class InEquinox(eqx.Module):
    layers: list[eqx.nn.Linear]

    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        self.layers = [eqx.nn.Linear(*pair, key=jax.random.key(n)) for n, pair in enumerate(sizes)]

    def __call__(self, board: jax.Array) -> Any:
        return forward(self.layers, board)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--width", type=int, default=256)
    parser.add_argument("--precision", choices=["bfloat16", "float32"], default="bfloat16")
    parser.add_argument("--repeats", type=int, default=20)


def measure(options: argparse.Namespace) -> Rows:
    settings, width = TrainSettings(precision=options.precision), options.width
    sizes = [(84, width), *[(width, width)] * 3, (width, 8)]
    agents = {"ResidualMLP": ResidualMLP((6, 7), 7, width)}
    agents |= {kind.__name__: as_agent(kind(sizes)) for kind in (InPax, InFlax, InEquinox)}
    positions, key = engine.start(Connect4Game(), _NUM_GAMES), jax.random.key(0)
    boards: Any = np.random.default_rng(0).integers(-1, 2, (_BATCH_SIZE, 6, 7), np.int8)
    policy: Any = np.full((_BATCH_SIZE, 7), 1 / 7, np.float32)
    examples = jax.device_put(Examples(boards, policy > 0, policy, policy[:, :2]))

    def search(agent: Any) -> Any:
        return engine.search(at_its_precision(settings, agent), positions, key, _NUM_SIMULATIONS)

    work = {}
    for name, agent in agents.items():
        jit = functools.partial(engine.jit, with_ynnpack=suits_ynnpack(settings, agent))
        step, state = (
            functools.partial(learner.learn_step, settings),
            init_optimizer(settings, agent),
        )
        work[f"{name} search"] = functools.partial(jit(search), agent)
        work[f"{name} step"] = functools.partial(jit(step), agent, state, examples, 0.01)
    seconds = best_times(work, options.repeats)
    for name in agents:
        yield {
            "network": name,
            "search": round(_NUM_GAMES * _NUM_SIMULATIONS / seconds[f"{name} search"] / 1000),
            "learning": round(_BATCH_SIZE / seconds[f"{name} step"] / 1000),
        }
