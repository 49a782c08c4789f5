"""Turns recorded games into rounds of moves, as self-play would give them."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type, num_outcomes
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves
from paxzero.game.positions import Positions
from paxzero.notation.history import moves_of
from paxzero.notation.records import Recorded
from paxzero.notation.referee import stack
from paxzero.training.targets import Moves, known_position

_SHARE_OF_THE_MOVE = 0.9  # of the policy target. The rest leaves the search other moves to try.


class Lessons(NamedTuple):
    """N positions from records, on the host."""

    positions: Positions
    action: np.ndarray  # int32[N], the one that was played
    value: np.ndarray  # float32[N, P], by seat and on the engine's scale; NaN where it is not known


def lessons_from(recorded: Recorded) -> Lessons | None:
    """None if the game has no move."""
    moves = moves_of(recorded.game.boards[recorded.num_set_up :])
    game = game_type(recorded.game.boards[0].env)
    if not moves:
        return None
    boards = [board for board, _ in moves]
    actions = np.array([action for _, (_, action) in moves], np.int32)
    to_come = (
        np.array(recorded.totals or np.nan) - [board.totals for board in boards]
    ) / game.scale
    value = np.roll(to_come, boards[0].past.turn - boards[0].player, axis=1)
    return Lessons(stack(boards, len(boards)), actions, value.astype(np.float32))


def as_round(agent: pax.Module, lessons: Lessons, like: Moves) -> Moves:
    """For T * B lessons, with the shapes [T, B, ...] that `like` has."""
    length = like.policy.shape[-1] + num_outcomes(
        jax.tree.map(lambda a: a[0], lessons.positions.env)
    )
    moves = jax.device_get(_program()(agent, lessons, length))
    moves = moves._replace(
        cells=jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), like.cells)
    )
    return jax.tree.map(lambda leaf, shaped: leaf.reshape(shaped.shape), moves, like)


@functools.cache
def _program() -> Any:
    def describe(agent: pax.Module, lessons: Lessons, list_length: int) -> Moves:
        positions, moves = lessons.positions, list_moves(lessons.positions, list_length)
        # Where the result is not known, the network's own value teaches it nothing new.
        own_values = predict(agent.eval(), positions, moves)[1]
        values = jnp.where(jnp.isnan(lessons.value), own_values, lessons.value)
        numbers = moves.move(jnp.broadcast_to(jnp.arange(list_length), moves.is_legal.shape))
        was_played = moves.is_legal & (numbers == lessons.action[:, None])
        rest = 1 - _SHARE_OF_THE_MOVE * was_played.any(1, keepdims=True)
        others = rest * moves.is_legal / jnp.maximum(moves.is_legal.sum(1, keepdims=True), 1)
        policy = others + _SHARE_OF_THE_MOVE * was_played
        return known_position(agent, positions, moves, policy, values)

    return jit(describe, static_argnums=2)
