"""Gives the turn to the other player without a move, through `with_turn_handed_over`."""

import functools
from typing import Any

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation.referee import Board


def can_hand_over(env: Enviroment) -> bool:
    """May a record of this game have a player move out of turn?"""
    return has_hook(env, "with_turn_handed_over")


def hand_over(board: Board) -> Board:
    """The same board with the other player to move."""
    env, legal = jax.device_get(_program()(board.env))
    totals = (0.0, 0.0) if legal.any() else board.totals  # a game that goes on has no result yet
    past = board.past._replace(turn=1 - board.past.turn, last_action=np.int32(-1))
    return Board(env, board.num_moves, legal, 1 - board.player, totals, None, past)


@functools.cache
def _program() -> Any:
    def handed_over(env: Enviroment) -> tuple[Enviroment, jax.Array]:
        env = env.with_turn_handed_over()
        return env, ~env.invalid_actions() & ~env.is_terminated()

    return jit(handed_over)
