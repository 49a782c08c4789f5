"""Turns recorded games into rounds of moves, as self-play would give them."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type
from paxzero.game.positions import (
    Positions,
    actions_to_show,
    context_for,
    is_chance,
    legal_actions,
    observe,
    predict,
    seats,
)
from paxzero.notation.history import moves_of
from paxzero.notation.records import Recorded
from paxzero.notation.referee import stack
from paxzero.training import policies
from paxzero.training.self_play import Moves

_SHARE_OF_THE_MOVE = 0.9  # of the policy target. The rest leaves the search other moves to try.


class Lessons(NamedTuple):
    """N positions from records, on the host."""

    positions: Positions
    action: np.ndarray  # int32[N], the one that was played
    value: np.ndarray  # float32[N] or [N, P] on the engine's scale; NaN where it is not known


def lessons_from(recorded: Recorded) -> Lessons | None:
    """None if the game has no move."""
    moves = moves_of(recorded.history[recorded.num_set_up :])
    game = game_type(recorded.history[0].env)
    if not moves:
        return None
    boards = [board for board, _ in moves]
    players, actions = np.array([move for _, move in moves], np.int32).T
    to_come = (
        np.array(recorded.totals or np.nan) - [board.totals for board in boards]
    ) / game.scale
    value = to_come if game.value_shape else to_come[np.arange(len(boards)), players]
    return Lessons(stack(boards, len(boards)), actions, value.astype(np.float32))


def as_round(agent: pax.Module, lessons: Lessons, like: Moves) -> Moves:
    """For T * B lessons, with the shapes [T, B, ...] that `like` has."""
    moves = jax.device_get(_program()(agent, lessons))
    unknown = {"cells": like.cells, "by_novice": like.by_novice}
    moves = moves._replace(**jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), unknown))
    return jax.tree.map(lambda leaf, shaped: leaf.reshape(shaped.shape), moves, like)


@functools.cache
def _program() -> Any:
    def describe(agent: pax.Module, lessons: Lessons) -> Moves:
        positions, game = lessons.positions, game_type(lessons.positions.env)
        legal, count = legal_actions(positions), positions.env.num_actions()
        # Where the result is not known, the network's own value teaches it nothing new.
        own_value = predict(agent.eval(), positions, legal)[1]
        value = jnp.where(jnp.isnan(lessons.value), own_value, lessons.value)
        others = (1 - _SHARE_OF_THE_MOVE) * legal / jnp.maximum(legal.sum(1, keepdims=True), 1)
        policy = others + _SHARE_OF_THE_MOVE * jax.nn.one_hot(lessons.action, legal.shape[1])
        return Moves(
            observation=observe(positions),
            legal=actions_to_show(positions, legal),
            policy=policies.pack(policy[:, :count]),
            search_value=value,
            offset=value,
            carry=jnp.zeros(len(legal)),
            surprise=jnp.zeros(len(legal)),
            context=context_for(agent, positions, legal=None),
            is_chance=is_chance(positions, legal) if game.has_chance else None,
            seat=seats(positions) if game.value_shape else None,
            foreseen=value if game.has_chance else None,
        )

    return jit(describe)
