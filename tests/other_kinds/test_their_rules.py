"""The built-in games with chance or three players, against rules that were written apart."""

import itertools
import random
import re
from pathlib import Path

import numpy as np
import pyspiel
import pytest

from games.backgammon import BackgammonGame
from games.chinese_checkers import ChineseCheckersGame
from games.game_2048 import Game2048
from helpers import run_python, stand_in
from paxzero.analysis.searcher import Searcher
from paxzero.models.building import checked_game
from paxzero.notation.pictures import draw_board
from paxzero.notation.referee import Referee
from paxzero.notation.written_moves import WrittenPosition, format_move
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS
from paxzero.play.terminal import play_on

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


def marble_moves(owners, player, trail):
    """Pairs of holes, each a row and a column from 0."""
    ways = [(0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)]
    for row, column in trail[-1:] or [hole for hole in owners if owners[hole] == player]:
        for down, right in ways:
            near, far = (row + down, column + right), (row + 2 * down, column + 2 * right)
            end = far if near in owners else None if trail else near
            is_hole = end and 3 <= sum(end) <= 9 and all(0 <= x <= 6 for x in end)
            if is_hole and end not in owners and end not in trail:
                yield (row, column), end


def hex_distance(a, b):
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]), abs(sum(a) - sum(b)))


@pytest.mark.parametrize("seed", range(3))
def test_chinese_checkers_agrees_with_plain_loops(seed):
    def name(move):
        return "-".join(f"{'abcdefg'[column]}{row + 1}" for row, column in move)

    holes = [hole for hole in np.ndindex(7, 7) if 3 <= sum(hole) <= 9]
    goals = [(6, 3), (3, 0), (0, 6)]
    homes = [(6 - row, 6 - column) for row, column in goals]
    owners = {h: p for p, home in enumerate(homes) for h in holes if hex_distance(h, home) <= 1}
    turn, trail, boards = 0, [], random_game(ChineseCheckersGame(), seed)
    for board, after in itertools.pairwise(boards):
        moves = {name(move): move for move in marble_moves(owners, turn % 3, trail)}
        legal = {format_move(board, action) for action in np.flatnonzero(board.legal).tolist()}
        assert board.player == turn % 3
        assert legal == {*moves, *["stop"] * bool(trail or not moves)}
        move = moves.get(format_move(board, after.last_action))
        if move:
            owners[move[1]], trail = owners.pop(move[0]), [*trail, *move]
        if not (move and hex_distance(*move) == 2 and any(marble_moves(owners, turn % 3, trail))):
            turn, trail = turn + 1, []
    to_go = np.bincount(list(owners.values()), [hex_distance(h, goals[owners[h]]) for h in owners])
    is_nearest = to_go == to_go.min()
    assert turn == 60 and boards[-1].totals == pytest.approx(is_nearest / is_nearest.sum())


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
        "chinese_checkers.ChineseCheckersGame",
    ],
)
def test_the_checker_passes_them(cli, game):
    assert "warning" not in cli("check-game", f"games.{game}").success()


def test_the_checker_passes_rules_that_are_compiled_as_for_users():
    """XLA gets this game wrong without its fusion pass. Other tests compile in a quicker way."""
    check = "-m", "paxzero", "check-game", "three_othello.ThreeOthelloGame"
    status, output = run_python(
        *check, cwd=Path(__file__).parent, JAX_DISABLE_MOST_OPTIMIZATIONS="0"
    )
    assert status == 0 and "warning" not in output, output


def test_chinese_checkers_marks_the_hole_that_the_last_move_filled():
    for before, after in itertools.pairwise(random_game(ChineseCheckersGame(), 0)[:30]):
        landed = format_move(before, after.last_action).partition("-")[2]
        assert re.findall(r"\*(\w+)", draw_board(after)) == [landed] * bool(landed)


def test_several_moves_of_a_turn_can_be_typed_at_once_and_count_only_together(monkeypatch, capsys):
    game = GameInProgress(Searcher(stand_in("games.backgammon.BackgammonGame")), LEVELS["easy"], 0)
    game.set_up(WrittenPosition(["6-5"], "the test"))
    typed = iter(["24/18 24/19", "24/18/13 8/3", "24/18/13"])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    assert play_on(game) and game.moves() == ["6-5", "24/18", "18/13"]
    out = capsys.readouterr().out
    assert "'24/19' is not" in out and "would not be your move at '8/3'" in out
