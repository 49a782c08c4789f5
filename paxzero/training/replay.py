"""The replay buffer: a ring of the newest self-play moves, kept on the device."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import Context
from paxzero.game.positions import counted_from, for_player, start_positions
from paxzero.training import cell_targets
from paxzero.training.sampling import choose_positions
from paxzero.training.self_play import list_length
from paxzero.training.targets import Moves, known_position, value_targets


class Replay(NamedTuple):
    """R rows, each one move in every one of B games."""

    moves: Moves  # leaves [R, B, ...]
    value_target: jax.Array  # float32[R, B, P]
    num_written: jax.Array  # int32: rows so far; the next goes to num_written % R
    cell_target: jax.Array | None = None  # float16[R, B, C]


class Examples(NamedTuple):
    """S positions to learn from, whose lists have K actions."""

    observation: jax.Array  # [S, ...]
    legal: jax.Array  # bool[S, K]
    policy: Any  # float32[S, K]
    value: jax.Array  # float32[S, P], with the mover's first
    cells: jax.Array | None = None  # float16[S, C]
    context: Context = Context()  # leaves [S, ...]


def replay_shapes(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> Replay:
    """Shapes and dtypes with room for about `replay_size` positions, and at least one round."""
    num_rows = max(settings.replay_size // settings.num_games, settings.moves_per_round)

    def one_move() -> Moves:
        start = start_positions(env, 1)
        moves = list_moves(start, list_length(settings, env))
        policy = jnp.zeros(moves.is_legal.shape)
        record = known_position(agent, start, moves, policy, start.past.totals)
        return record._replace(cells=cell_targets.blank(env, agent, 1))

    moves = jax.tree.map(
        lambda one: jax.ShapeDtypeStruct((num_rows, settings.num_games, *one.shape[1:]), one.dtype),
        jax.eval_shape(one_move),
    )
    count = jax.eval_shape(lambda: jnp.int32(0))
    return Replay(moves, moves.offset, count, moves.cells and moves.cells.offset)


def position_bytes(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> int:
    """The memory that one stored position takes."""
    rows = replay_shapes(settings, env, agent)
    total = sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(rows) if leaf.ndim)
    return total // rows.moves.carry.size


def empty_replay(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> Replay:
    """A buffer that holds nothing yet, on the host."""
    shapes = replay_shapes(settings, env, agent)
    return jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)


def store(replay: Replay, moves: Moves, max_game_length: int) -> Replay:
    """Add a round, and update the value targets of the earlier moves of its games."""
    num_rows, num_new = len(replay.value_target), len(moves.search_value)
    num_written = replay.num_written + num_new

    def newest(count: int) -> jax.Array:
        return (num_written - count + jnp.arange(count)) % num_rows

    stored = jax.tree.map(lambda ring, new: ring.at[newest(num_new)].set(new), replay.moves, moves)
    rows = newest(min(num_new + max_game_length, num_rows))
    recent = jax.tree.map(lambda ring: ring[rows], stored)
    values, cells = replay.value_target.at[rows].set(value_targets(recent)), replay.cell_target
    if cells is not None:
        cells = cells.at[rows].set(cell_targets.targets(recent.cells))
    return Replay(stored, values, num_written, cells)


def sample(replay: Replay, step: jax.Array, size: int, num_candidates: int) -> Examples:
    """The `size` positions that learning step number `step` learns from."""

    def surprise_at(row: jax.Array, game: jax.Array) -> jax.Array:
        """A novice's success is a surprise that the search missed."""
        moves, target = jax.tree.map(lambda leaf: leaf[row, game], replay[:2])
        gain = for_player(target - moves.search_value, moves.context.seat)
        return moves.surprise + moves.by_novice * gain

    shape = replay.value_target.shape[:2]
    row, game = choose_positions(surprise_at, shape, replay.num_written, step, size, num_candidates)
    rings = replay.moves, replay.value_target, replay.cell_target
    moves, target, cells = jax.tree.map(lambda leaf: leaf[row, game], rings)
    value = counted_from(target, moves.context.seat)
    return Examples(moves.observation, moves.legal, moves.policy, value, cells, moves.context)
