"""Tells whose turn it is in a game that comes without its moves."""

from collections.abc import Callable

import jax
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment
from paxzero.game.networks import StructuredNetwork
from paxzero.game.positions import has_extra_turns
from paxzero.notation.referee import Referee

_NUM_POSITIONS = 64


def seat_reader(referee: Referee, agent: pax.Module) -> Callable[[Enviroment], int]:
    """A function that gives the number of moves played, modulo 2.

    It reads a scalar of the game's state that tells the turn in random games. If there is none,
    a network that can guesses from the observation.
    """
    if has_extra_turns(referee.start.env) or len(referee.start.totals) != 2:
        return lambda env: 0
    generator, boards = np.random.default_rng(0), [referee.start]
    while len(boards) < _NUM_POSITIONS:
        (board,) = referee.play(boards[-1:], [generator.choice(np.flatnonzero(boards[-1].legal))])
        boards.append(board if board.legal.any() else referee.start)

    for index, first in enumerate(jax.tree.leaves(referee.start.env)):
        for read in (_differs, _differs_by_an_odd_number) if first.size == 1 else ():

            def seat(env: Enviroment, index: int = index, read: Callable[..., bool] = read) -> int:
                return int(read(*(jax.tree.leaves(e)[index].item() for e in (env, boards[0].env))))

            if all(seat(board.env) == board.player for board in boards):
                return seat
    if not isinstance(agent, StructuredNetwork):
        return lambda env: 0
    guess = jax.jit(lambda env: agent.guess_seat(env.canonical_observation()))
    return lambda env: int(guess(env))


def _differs(value: float, first: float) -> bool:
    return value != first


def _differs_by_an_odd_number(value: float, first: float) -> bool:
    return (value - first) % 2 == 1
