import subprocess

import jax
import numpy as np
import pytest

from games.go import Go5x5, Go19x19, GoGame
from go_reference import ReferenceGo
from helpers import find_gnugo, play_out
from utils import env_step

PASS = 25
GNU_GO = find_gnugo()


@jax.jit
def look(env):
    return env.invalid_actions(), env.canonical_observation(), env.observation(), env.score()


def test_a_ko_cannot_be_taken_back_until_the_board_has_changed():
    ko = [1, 5, 3, 6, 7, PASS, 0, 2]
    env, rewards = play_out(Go5x5(), ko)
    assert look(env)[0][1] and not any(rewards) and not env.is_terminated()
    assert not look(play_out(env, [24, 20])[0])[0][1]
    assert play_out(env, [1])[1] == [-1]


def test_suicide_is_masked_for_one_side_only():
    env, _ = play_out(Go5x5(), [1, PASS, 5])
    assert look(env)[0][0] and not look(play_out(env, [24])[0])[0][0]


@pytest.mark.parametrize(("komi", "black"), [(4.5, 1), (5, 0), (5.5, -1), (-30, 1)])
def test_territory_counts_beyond_eyes(komi, black):
    env, rewards = play_out(Go5x5(komi), [2, 3, 7, 8, 12, 13, 17, 18, 22, 23, PASS, PASS])
    assert look(env)[3] == 5 - komi and env.is_terminated()
    assert rewards == [0] * 11 + [-black]  # White passes last


def test_an_empty_board_belongs_to_nobody():
    env, rewards = play_out(Go5x5(), [PASS, PASS])
    assert look(env)[3] == -7.5 and rewards == [0, 1] and "O leads by 7.5" in env.render()


def test_the_observation_holds_what_decides_the_result():
    env, _ = play_out(Go5x5(komi=4), [0, 1, PASS])
    _, for_white, plain, _ = look(env)
    assert for_white[0, 0, [0, 8, 9, 14, 15]].tolist() == pytest.approx(
        [-1, -1, 0.5, 1, 0.06], 1e-3
    )
    np.testing.assert_array_equal(plain[..., :10], -for_white[..., :10])
    np.testing.assert_array_equal(plain[..., 10:], for_white[..., [11, 10, 12, 13, 14, 15]])


def plain_eye(go, point):
    """1 for an eye of Black's, -1 for one of White's, else 0."""
    around = {go.board[other] for other in go._neighbours(point)}
    if go.board[point] or len(around) > 1:
        return 0
    (side,), (row, column) = around, divmod(point, go.size)
    grid = np.pad(np.reshape(go.board, (go.size, go.size)), 1, constant_values=9)
    corners = grid[row : row + 3 : 2, column : column + 3 : 2]
    return side * ((corners == -side).sum() + (corners == 9).any() < 2)


def plain_planes(go, point):
    """The planes about chains, eyes and moves, for Black."""

    def liberties(board, point):
        chain = go._region(board, point)[0]
        return {other for p in chain for other in go._neighbours(p) if not board[other]}

    def after_a_stone(side):
        board = [side if p == point else stone for p, stone in enumerate(go.board)]
        enemies = [p for p in go._neighbours(point) if board[p] == -side]
        taken = {p for e in enemies if not liberties(board, e) for p in go._region(board, e)[0]}
        count = len(liberties([0 if p in taken else s for p, s in enumerate(board)], point))
        return (count < 2) - (count == 2)

    if not (side := go.board[point]):
        return [0] * 7 + [plain_eye(go, point), after_a_stone(1), after_a_stone(-1)]
    air, size = liberties(go.board, point), len(go._region(go.board, point)[0])
    num_eyes = sum(plain_eye(go, other) != 0 for other in air)
    counts = [min(len(air), 8) / 4, min(size, 16) / 8, min(num_eyes, 2) / 2]
    return [side * x for x in (1, *(len(air) == n for n in (1, 2, 3)), *counts)] + [0] * 3


def test_the_planes_are_what_plain_loops_give():
    for seed in range(4):
        reference, last = ReferenceGo(5, 7.5), None
        for env, action in random_game(5, 50, seed):
            planes = np.asarray(look(env)[2]).reshape(25, -1)
            wanted = [plain_planes(reference, point) for point in range(25)]
            np.testing.assert_array_equal(planes[:, [*range(8), 10, 11]], wanted)
            assert planes[:, 13].tolist() == [point == last for point in range(25)]
            reference.apply_action(last := action)


def test_self_play_leaves_out_own_eyes_and_early_passes():
    def left_out(env):
        return np.flatnonzero(env.for_self_play().invalid_actions() & ~look(env)[0]).tolist()

    assert left_out(play_out(Go5x5(), [1, 24, 5, 23])[0]) == [0, PASS]
    assert left_out(play_out(Go5x5(), [1, 24, 5, PASS])[0]) == [0]
    assert left_out(play_out(Go5x5(), [1, 6, 5, PASS])[0]) == []  # a false eye


def test_the_cell_targets_are_the_owners_for_the_player_to_move():
    env, _ = play_out(Go5x5(), [1, 3, 6, 8, 11, 13, 16, 18, 21, 23, 0, PASS, PASS])
    assert env.cell_targets().tolist() == [[-1, -1, 0, 1, 1]] * 5


def random_game(size, num_moves, seed):
    """Passes only where it must, so that boards fill up and repeat. Gives (game, next action)."""
    env, generator = GoGame(size), np.random.default_rng(seed)
    for _ in range(num_moves):
        points = np.flatnonzero(~np.asarray(look(env)[0][:-1]))
        action = int(generator.choice(points)) if len(points) else size**2
        yield env, action
        env, _ = env_step(env, action)
        if env.is_terminated():
            return


def test_long_cycles_are_refused_as_the_reference_does():
    refused = 0
    for seed in range(30):
        reference = ReferenceGo(2, 7.5)
        for env, action in random_game(2, 8, seed):
            assert np.flatnonzero(~look(env)[0]).tolist() == reference.legal_actions()
            assert look(env)[3] == reference.score()
            reference.apply_action(action)
        refused += reference.num_repeats_refused
    assert refused


@pytest.mark.skipif(not GNU_GO, reason="needs GNU Go")
@pytest.mark.parametrize(
    ("size", "num_games"), [(5, 10), pytest.param(19, 1, marks=pytest.mark.slow)]
)
def test_legal_moves_and_stones_agree_with_gnu_go(size, num_games):
    commands, wanted = [], []
    names = [GoGame(size).format_action(action) for action in range(size**2 + 1)]
    for seed in range(num_games):
        commands += [f"boardsize {size}", "clear_board"]
        wanted += [set(), set()]
        for ply, (env, action) in enumerate(random_game(size, 250, seed)):
            invalid, _, plain, _ = jax.device_get(look(env))
            colour, stones = "bw"[ply % 2], plain[..., 0].reshape(-1)
            commands += [f"all_legal {colour}", "list_stones b", "list_stones w"]
            masks = (~invalid[:-1], stones > 0, stones < 0)
            wanted += [{names[point] for point in np.flatnonzero(mask)} for mask in masks]
            commands.append(f"play {colour} {names[action]}")
            wanted.append(set())
    program = [GNU_GO, "--mode", "gtp", "--chinese-rules", "--positional-superko"]
    output = subprocess.run(
        program, input="\n".join(commands) + "\n", text=True, capture_output=True
    )
    answers = [answer.split() for answer in output.stdout.strip().split("\n\n")]
    assert [(status, set(rest)) for status, *rest in answers] == [("=", w) for w in wanted]


def test_sizes_and_komi_out_of_range_are_refused():
    assert Go19x19().num_actions() == 362
    for arguments in ({"size": 20}, {"size": 1}, {"komi": float("nan")}):
        with pytest.raises(ValueError, match="must be from"):
            GoGame(**arguments)
