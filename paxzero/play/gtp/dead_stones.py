"""Tells which stones are dead, from how random games go on in which nobody fills an eye."""

import numpy as np
import scipy.ndimage

from paxzero.game.compiled_game import has_hook
from paxzero.notation.hand_over import hand_over
from paxzero.notation.referee import Board, Referee
from paxzero.play.gtp.table import stones_of

_NUM_GAMES = 64
_MOST_SURVIVAL = 0.3  # of a dead chain. One in seki survives about half of such games.


def dead_chains(board: Board) -> list[list[int]]:
    """The points of each. It needs no network, and suits a game that is all but over."""
    stones, generator = stones_of(board), np.random.default_rng(0)
    referee, boards = Referee(board.env, _NUM_GAMES), [without_pointless_moves(board)] * _NUM_GAMES
    while playing := [i for i, game in enumerate(boards) if game.legal.any()]:
        luck = generator.random((len(playing), len(board.legal)))
        luck[:, -1] = -0.5  # the pass comes last
        actions = np.argmax([boards[i].legal for i in playing] * (1 + luck), axis=1).tolist()
        for i, after in zip(
            playing, referee.play([boards[i] for i in playing], actions), strict=True
        ):
            boards[i] = after
    survival = np.mean([stones_of(final) == stones for final in boards], axis=0)
    chains = []
    for colour in (1, -1):
        labels, count = scipy.ndimage.label((stones == colour).reshape(board.env.shape))
        chains += [np.flatnonzero(labels == label) for label in range(1, count + 1)]
    return [chain.tolist() for chain in chains if survival[chain].mean() < _MOST_SURVIVAL]


def without_pointless_moves(board: Board) -> Board:
    """The same position, not yet over, with only the moves that self-play would make."""
    env = board.env.for_self_play() if has_hook(board.env, "for_self_play") else board.env
    return hand_over(hand_over(board._replace(env=env)))
