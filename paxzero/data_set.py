"""A model's games against itself, as rows to learn from."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np

from paxzero import engine
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.game.networks import quickest_form
from paxzero.search.layout import node_bytes
from paxzero.storage.data_files import Columns

CHANCE = -1  # as a row's player
_MOST_GAMES_AT_ONCE = 256
_BUDGET_BYTES = 256 * 2**20  # for the games in progress, should all reach the move cap


def play_games(
    env: Enviroment, agent: pax.Module, num_games: int, num_simulations: int, seed: int
) -> Iterator[Columns]:
    """Each game as it ends. All that begin are played out, so short ones are not favoured."""
    agent, size = engine.jit(quickest_form)(agent), _batch_size(env, num_games, num_simulations)
    positions, generator = engine.start(env, size), np.random.default_rng(seed)
    in_progress: dict[int, tuple[int, list[Columns]]] = {row: (row, []) for row in range(size)}
    num_begun = size
    while in_progress:
        key = generator.integers(2**32, size=2, dtype=np.uint32)
        after, rows = _play_a_move(agent, positions, key, num_simulations)
        positions, has_ended = engine.restart(after), np.asarray(engine.look(after).is_over)
        for row, (number, moves) in list(in_progress.items()):
            moves.append({name: column[row].copy() for name, column in rows.items()})
            if has_ended[row]:
                yield _finished(env, number, moves)
                del in_progress[row]
                if num_begun < num_games:
                    in_progress[row], num_begun = (num_begun, []), num_begun + 1


def _play_a_move(
    agent: pax.Module, positions: engine.Positions, key: Any, num_simulations: int
) -> tuple[engine.Positions, Columns]:
    """The next positions, and a row for each game."""
    found = engine.search(agent, positions, key, num_simulations)
    after, rewards = engine.step(positions, found.move)
    view = jax.device_get(engine.look(positions))
    return after, {
        "player": np.where(view.is_chance, CHANCE, view.player).astype(np.int8),
        "observation": view.observation,
        "legal": view.legal,
        "policy": np.asarray(found.policy),
        "move": np.asarray(found.move),
        "value": np.asarray(found.values),
        "reward": np.asarray(rewards),
    }


def _finished(env: Enviroment, number: int, moves: list[Columns]) -> Columns:
    """With its results, and in the game's own units."""
    columns = {name: np.stack([move[name] for move in moves]) for name in moves[0]}
    scale, even, count = game_type(env).scale, even_result(env), len(moves)
    rewards = scale * columns.pop("reward").astype(float)
    earned = np.cumsum(rewards, 0) - rewards + even
    return {
        "game": np.full(count, number, np.int64),
        "move_number": np.arange(count, dtype=np.int32),
        **columns,
        "value": (earned + scale * columns["value"]).astype(np.float32),
        "result": np.tile(earned[-1] + rewards[-1], (count, 1)).astype(np.float32),
    }


def _batch_size(env: Enviroment, num_games: int, num_simulations: int) -> int:
    observation = jax.eval_shape(lambda env: env.canonical_observation(), env)
    of_a_row = observation.size * observation.dtype.itemsize + 5 * env.num_actions() + 1000
    of_a_tree = (num_simulations + 1) * node_bytes(env, num_simulations)
    fitting = _BUDGET_BYTES // (env.max_num_steps() * of_a_row + of_a_tree)
    return max(min(num_games, _MOST_GAMES_AT_ONCE, fitting), 1)
