"""How fast are the built-in rules beside pgx's?

A step includes its mask of legal moves and its observation. Both step the same batch of positions,
drawn from all stages of random games, taking turns; the best of a few repeats counts. In chess they
number the moves differently, so each has random games of its own.
"""

import argparse
import functools
from typing import Any

import jax
import numpy as np
import pgx

from benchmarks import Rows
from benchmarks.shared.timing import race
from games.chess import ChessGame
from games.connect_four import Connect4Game
from games.env import Enviroment
from games.go import Go9x9
from games.hex import HexGame
from games.othello import OthelloGame
from paxzero.backend.compiler import jit
from paxzero.game.functional import select_tree
from paxzero.game.positions import Positions, advance, legal_actions, observe, start_positions

# By pgx's name, with the most random moves that lead to a position
GAMES: dict[str, tuple[Enviroment, int]] = {
    "connect_four": (Connect4Game(), 20),
    "othello": (OthelloGame(), 58),
    "hex": (HexGame(size=11), 100),
    "go_9x9": (Go9x9(), 100),
    "chess": (ChessGame(), 80),
}


def our_step(positions: Positions, actions: jax.Array) -> tuple[Any, ...]:
    positions, reward = advance(positions, actions)
    return positions, legal_actions(positions), observe(positions), reward


def compare(name: str, batch: int, repeats: int) -> dict[str, Any]:
    (env, most_moves), rules = GAMES[name], pgx.make(name)
    ours, theirs = jit(our_step), jax.jit(jax.vmap(rules.step))
    positions = start_positions(env, batch)
    states = jax.jit(jax.vmap(rules.init))(jax.random.split(jax.random.key(0), batch))
    legal, generator = np.asarray(legal_actions(positions)), np.random.default_rng(0)
    lengths = generator.integers(most_moves, size=batch)

    keep = jax.jit(jax.vmap(select_tree))

    def any_of(legal: np.ndarray) -> np.ndarray:
        return np.argmax(legal * generator.random(legal.shape), axis=1).astype(np.int32)

    def random_actions() -> tuple[np.ndarray, np.ndarray]:
        own = any_of(legal)
        return own, any_of(np.asarray(states.legal_action_mask)) if name == "chess" else own

    for ply in range(most_moves):
        actions, pgx_actions = random_actions()
        new = (*ours(positions, actions)[:2], theirs(states, pgx_actions))
        # A move that would end the game is not made, so that every timed step has work to do.
        going = (ply < lengths) & new[1].any(-1) & ~new[2].terminated
        positions, legal, states = keep(going, new, (positions, legal, states))

    actions, pgx_actions = jax.device_put(random_actions())
    steps = {
        "paxzero": functools.partial(ours, positions, actions),
        "pgx": functools.partial(theirs, states, pgx_actions),
    }
    return {"game": name, "batch": batch, **race(steps, batch, repeats)}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--batch", type=int, default=1024)
    parser.add_argument("--repeats", type=int, default=30)


def measure(options: argparse.Namespace) -> Rows:
    for name in options.games:
        yield compare(name, options.batch, options.repeats)
