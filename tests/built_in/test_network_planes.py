"""The planes of Gomoku's, Hex's and Othello's networks, against plain loops over the cells."""

import itertools

import numpy as np
import pytest
from agents.hex_net import HexNet

from agents.retired import _gomoku_inputs, _hex_inputs, _othello_inputs
from games.hex import HexGame
from games.othello import OthelloGame
from helpers import play_out
from paxzero.backend.compiler import jit

AROUND = [(0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)]


def random_boards(shape):
    """From empty to full, and most of them with more stones of one side."""
    generator = np.random.default_rng(0)
    shares = itertools.product((0, 0.1, 0.3, 0.5), repeat=2)
    return np.int8([generator.choice([1, -1, 0], shape, p=[a, b, 1 - a - b]) for a, b in shares])


def gomoku_planes(board, row, column):
    """At one cell, for the side 1."""
    if board[row, column]:
        return [0] * 7
    stones = dict(np.ndenumerate(board))
    by_direction = []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        ray = [stones.get((row + i * down, column + i * right), -1) for i in range(-4, 5)]
        by_direction.append([sum(ray[i : i + 5]) for i in range(5) if -1 not in ray[i : i + 5]])
    wanted = ((2, 1), (1, 2), (2, 2), (1, 3), (2, 3), (1, 4))
    planes = [sum(way.count(held) >= lines for way in by_direction) for lines, held in wanted]
    return [*planes, planes[2] + planes[3] >= 2]


@pytest.mark.parametrize("shape", [(9, 9), (4, 7)])
def test_gomoku_s_planes(shape):
    boards = random_boards(shape)
    wanted = [
        [gomoku_planes(board, *at) + gomoku_planes(-board, *at) for at in np.ndindex(shape)]
        for board in boards
    ]
    planes = np.asarray(jit(_gomoku_inputs.describe)(boards))
    np.testing.assert_array_equal(planes.swapaxes(1, 2), wanted)
    assert shape != (9, 9) or planes.any((0, 2)).all()


def hex_sets(board, axis):
    """For the side 1, which joins the ends of `axis`: its linked stones, and its planes."""
    cells, last = set(np.ndindex(board.shape)), len(board) - 1
    own, other, empty = ({at for at in cells if board[at] == side} for side in (1, -1, 0))
    around = {at: [(at[0] + down, at[1] + right) for down, right in AROUND] for at in cells}

    def linked(stones, line):
        touching = {at for at in cells if at[axis] == line or stones & set(around[at])}
        found = touching | {at for at in cells if len(touching & empty & set(around[at])) > 1}
        return found | stones if found & own <= stones else linked(stones | found & own, line)

    def in_a_bridge(at, twins):
        ends = [n in own or (n not in cells and at[axis] in (0, last)) for n in around[at]]
        return any(ends[i - 2] and around[at][i - 1] in twins and ends[i] for i in range(6))

    near, far = linked(set(), 0), linked(set(), last)
    soon_near, soon_far = linked(near - other, 0), linked(far - other, last)
    planes = [near, far, soon_near, soon_far, near & far, near & soon_far | soon_near & far]
    planes += [{at for at in cells if in_a_bridge(at, twins)} for twins in (empty, other)]
    sets = [near & own, far & own, *(plane & empty for plane in planes), near & far & own]
    return np.int8([[at in members for at in sorted(cells)] for members in sets])


@pytest.mark.parametrize("size", [3, 8])
def test_hex_s_planes(size):
    boards = random_boards((size, size))
    inputs, planes = map(np.asarray, jit(_hex_inputs.describe)(boards))
    for index, board in enumerate(boards):
        mover, other = hex_sets(board, 0), hex_sets(-board, 1)
        np.testing.assert_array_equal(inputs[index], [board.ravel(), *(mover - other)[:2]])
        np.testing.assert_array_equal(planes[index], [*mover[2:], *other[2:]])
    assert size != 8 or planes.any((0, 2)).all()


def test_hex_s_network_answers_alike_whichever_edges_the_mover_has():
    env, _ = play_out(HexGame(5), [12, 7, 3])
    forms = env.symmetries(np.asarray(env.canonical_observation()), np.arange(25))
    (board, _), (reflected, order) = forms[0], forms[2]
    call = jit(lambda agent, boards: agent(boards, batched=True))
    logits, values = call(HexNet(board.shape, 25), np.stack([board, reflected]))
    np.testing.assert_allclose(logits[0][order], logits[1], atol=1e-6)
    np.testing.assert_allclose(values[0], values[1], atol=1e-6)
    assert not np.allclose(logits[0], logits[1], atol=1e-4)


def turned_by(discs, move, side):
    """The cells of Othello's `discs` that a move of `side` turns."""
    if discs[move]:
        return []
    turned = []
    for down, right in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
        ray = [(move[0] + i * down, move[1] + i * right) for i in range(1, 9)]
        run = list(itertools.takewhile(lambda at: discs.get(at) == -side, ray))
        turned += run * (discs.get(ray[len(run)]) == side)
    return turned


def othello_planes(discs, move):
    turned = turned_by(discs, move, 1)
    if not turned:
        return [0] * 6
    after = discs | dict.fromkeys([move, *turned], 1)
    mine, left = [at for at in after if after[at] == 1], list(after.values()).count(-1)
    replies = (at for at in after if len(turned_by(after, at, -1)) == len(mine))
    fatal = any(np.linalg.matrix_rank(np.subtract(mine, at)) == 1 for at in replies)
    return [*(left <= most for most in (0, 1, 2, 4)), fatal, len(turned) / 4]


def test_othello_s_planes_and_alarms():
    generator = np.random.default_rng(0)
    lopsided = -np.int8(generator.random((120, 64)) < np.linspace(0.1, 0.7, 120)[:, None])
    for few in range(3):
        lopsided[np.arange(40 * few, 120), generator.integers(64, size=120 - 40 * few)] = 1
    trap, _ = play_out(OthelloGame(), [26, 20, 45, 34, 18, 42, 50, 19, 21])
    played = np.asarray(trap.canonical_observation())[..., 0].ravel()
    boards = np.float32([*random_boards(64), *lopsided, *-lopsided[:40], played])
    alarms, planes = map(np.asarray, jit(_othello_inputs.describe)(boards))
    for index, board in enumerate(boards):
        discs = dict(zip(np.ndindex(8, 8), board.tolist(), strict=True))
        wanted = np.transpose([othello_planes(discs, move) for move in discs])
        np.testing.assert_array_equal(planes[index], wanted)
        few = [sum(board == side) <= n for side in (1, -1) for n in (1, 2, 3, 4, 5, 6, 8, 10)]
        trapped = 0 < wanted[4].sum() == np.count_nonzero(wanted[5])
        assert alarms[index].tolist() == [*few, wanted[0].any(), trapped]
    assert planes.any((0, 2)).all() and alarms.any(0).all() and alarms[-1, -1]
