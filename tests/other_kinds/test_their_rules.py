"""The built-in games with chance or three players, against rules that were written apart."""

import itertools
import random

import numpy as np
import pyspiel
import pytest

from games.backgammon import BackgammonGame
from games.game_2048 import Game2048
from games.three_othello import ThreeOthelloGame
from helpers import run_python
from paxzero.boards.referee import Referee
from paxzero.storage.blueprint import checked_game

OPEN_SPIEL, PGX = "games.open_spiel_adapter.OpenSpielGame", "games.pgx_adapter.PgxGame"


def random_game(env, seed):
    referee, generator = Referee(env, 1), np.random.default_rng(seed)
    boards = [referee.start]
    while not (board := boards[-1]).is_over:
        legal = np.flatnonzero(board.legal)
        move = board.draw_outcome(generator) if board.is_chance else int(generator.choice(legal))
        boards += referee.play([board], [move])
    return boards


def test_2048_agrees_with_pgx_s():
    ours, referee = random_game(Game2048(), 0), Referee(checked_game(PGX, {"name": 2048})[1], 1)
    theirs = referee.start
    for board in ours[1:]:
        (theirs,) = referee.play([theirs], [board.last_action])
        assert np.array_equal(board.legal, theirs.legal) and board.totals == theirs.totals
    assert ours[-1].totals[0] == ours[-1].env.score > 200


def test_pgx_s_backgammon_plays_to_a_result():
    last = random_game(checked_game(PGX, {"name": "backgammon"})[1], 0)[-1]
    assert abs(last.totals[0]) in (1, 2, 3) and last.num_moves > 60


def ends_of_the_turn(referee, board):
    if board.is_chance or board.is_over:
        return {tuple(board.env.board.tolist())}
    actions = np.flatnonzero(board.legal).tolist()
    following = referee.play([board] * len(actions), actions)
    return set().union(*(ends_of_the_turn(referee, after) for after in following))


def checkers(state, player):
    """As our board has them. OpenSpiel's first player moves up from its point 0."""
    own, other = (
        [state.board(who, point) for point in range(24)][:: 1 if player else -1]
        for who in (player, 1 - player)
    )
    tensor = state.observation_tensor(player)
    return (-int(tensor[195]), *np.subtract(own, other).tolist(), int(tensor[192]))


@pytest.mark.parametrize("seed", range(2))
def test_backgammon_allows_the_turns_that_open_spiel_does(seed):
    state, dice = pyspiel.load_game("backgammon").new_initial_state(), random.Random(seed)
    referee, count = Referee(BackgammonGame(), 8), 0
    while not state.is_terminal():
        player = state.current_player()
        roll = [0, 0] if player < 0 else list(map(int, state.observation_tensor(player)[-2:]))
        if roll[0] != roll[1]:  # OpenSpiel plays a double as two turns
            env = referee.start.env.replace(board=np.int8(checkers(state, player)))
            outcome = next(
                o for o in range(21) if env.format_outcome(o) == f"{max(roll)}-{min(roll)}"
            )
            (board,) = referee.play([referee.start._replace(env=env)], [151 + outcome])
            theirs = {checkers(state.child(a), 1 - player) for a in state.legal_actions()}
            assert ends_of_the_turn(referee, board) == theirs
            count += 1
        state.apply_action(dice.choice(state.legal_actions()))
    assert count > 30


def turned_discs(owners, player, cell):
    found = []
    for way in [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]:
        run = [(cell[0] + way[0], cell[1] + way[1])]
        while owners.get(run[-1], player) != player:
            run.append((run[-1][0] + way[0], run[-1][1] + way[1]))
        found += run[:-1] if run[-1] in owners else []
    return found


@pytest.mark.parametrize("seed", range(3))
def test_othello_for_three_agrees_with_plain_loops(seed):
    owners, boards = {(2, 2): 0, (2, 3): 1, (3, 2): 2}, random_game(ThreeOthelloGame(), seed)
    for ply, (board, after) in enumerate(itertools.pairwise(boards)):
        free = [cell for cell in np.ndindex(6, 6) if cell not in owners]
        near = [c for c in free if any(np.abs(np.subtract(c, o)).max() == 1 for o in owners)]
        legal = [cell for cell in free if turned_discs(owners, ply % 3, cell)] or near
        assert np.flatnonzero(board.legal).tolist() == [6 * row + column for row, column in legal]
        cell = divmod(after.last_action, 6)
        owners |= dict.fromkeys([cell, *turned_discs(owners, ply % 3, cell)], ply % 3)
    has_most = np.bincount(list(owners.values())) == np.bincount(list(owners.values())).max()
    assert len(owners) == 36 and boards[-1].totals == pytest.approx(has_most / has_most.sum())


def test_open_spiel_s_dice_and_three_players_come_through():
    name = "pig(players=3,winscore=12)"
    boards = random_game(checked_game(OPEN_SPIEL, {"name": name})[1], 0)
    state = pyspiel.load_game(name).new_initial_state()
    for board, after in itertools.pairwise(boards):
        assert board.is_chance == state.is_chance_node()
        state.apply_action(after.last_action - board.is_chance * board.env.num_actions())
    assert state.is_terminal() and boards[-1].totals == pytest.approx(state.returns())


@pytest.mark.parametrize(
    "game",
    [
        "pig.PigGame",
        "game_2048.Game2048",
        "backgammon.BackgammonGame",
    ],
)
def test_the_checker_passes_them(cli, game):
    assert "warning" not in cli("check-game", f"games.{game}").success()


def test_the_checker_passes_rules_that_are_compiled_as_for_users(tmp_path):
    """XLA gets this game wrong without its fusion pass. Other tests compile in a quicker way."""
    check = "-m", "paxzero", "check-game", "games.three_othello.ThreeOthelloGame"
    status, output = run_python(*check, cwd=tmp_path, JAX_DISABLE_MOST_OPTIMIZATIONS="0")
    assert status == 0 and "warning" not in output, output
