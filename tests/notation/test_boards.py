"""Positions that are given as a board, and moves whose meaning depends on the position."""

import functools
import json
from pathlib import Path

import jax
import numpy as np
import pytest

import paxzero
from games.tic_tac_toe import TicTacToeGame
from helpers import CONNECT_FOUR, ROOT
from paxzero.base.errors import UserError
from paxzero.models.building import checked_game
from paxzero.notation.referee import Referee
from paxzero.notation.replay import set_up
from paxzero.notation.written_boards import text_of_board
from paxzero.notation.written_moves import typed_position
from pile import PileWithBoards
from reading import OTHELLO, TIC_TAC_TOE, read

HEX = "games.hex.HexGame"
QUICK = ["--num-simulations", 32]
# Yellow is to move, and wins in the last column.
YELLOW_WINS = "-------/-------/-------/------O/X-----O/XX-X--O"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@functools.cache
def referee_of(game):
    return Referee(checked_game(game, {})[1], 1)


def board_after(game, line):
    return set_up(referee_of(game), [typed_position(line, "line 1")])[0]


@pytest.mark.parametrize("game", [OTHELLO, HEX, CONNECT_FOUR])
def test_a_board_s_text_gives_the_position_that_its_moves_led_to(game):
    referee, generator = referee_of(game), np.random.default_rng(0)
    board = referee.start
    for _ in range(100):
        given = board_after(game, text_of_board(board))
        jax.tree.map(np.testing.assert_array_equal, given.env, board.env)
        assert given.player == board.player and (given.legal == board.legal).all()
        (board,) = referee.play([board], [generator.choice(np.flatnonzero(board.legal))])
        board = referee.start if board.is_over else board


@pytest.mark.parametrize(
    "line",
    [
        "-" * 27 + "OX------XXX" + "-" * 26 + " O; D6:+0; F6:-2;",
        "." * 27 + "ox......xxx" + "." * 26 + "o",
        "-------- " * 3 + "---O*--- ---***-- " + "-------- " * 3 + "W % a note",
        '"' + "-" * 27 + "OX------XO" + "-" * 27 + ' X moves f5"',
        "position fen " + "-" * 27 + "OX------XO" + "-" * 27 + " b moves F5",
    ],
)
def test_othello_s_boards_in_the_usual_forms(line):
    assert text_of_board(board_after(OTHELLO, line)) == text_of_board(board_after(OTHELLO, "f5"))


@pytest.mark.parametrize(
    ("game", "line", "cause"),
    [
        (OTHELLO, "-" * 27 + "OX------XO" + "-" * 27, "does not say who is to move"),
        (OTHELLO, "-" * 27 + "OX------XO" + "-" * 25 + " X", "It has 63 signs"),
        (OTHELLO, "X" * 63 + "- O", "already over"),
        (HEX, "X------/" * 7 + " O", "already over"),
        (CONNECT_FOUR, "X------/" + "-------/" * 5, "an empty cell below it"),
        (CONNECT_FOUR, "------/" * 7, "7 rows of 6"),
        (CONNECT_FOUR, "-------/" * 5 + "XX-----", "do not say who is to move"),
        (CONNECT_FOUR, f"{YELLOW_WINS} moves 6 6", "move 2: '6' comes after the end"),
    ],
)
def test_a_board_that_cannot_be_played_from_is_refused(game, line, cause):
    with pytest.raises(UserError, match=cause):
        board_after(game, line)


def test_a_board_serves_analysis_and_a_saved_position(cli):
    Path("a.txt").write_text(f"{YELLOW_WINS}\n3 3\n{YELLOW_WINS} X\n{YELLOW_WINS} X moves 6\n")
    lines = cli("analyze", "--positions", "a.txt", "--json", *QUICK).success().splitlines()
    assert [json.loads(line)["move"] for line in lines][::2] == ["6", "2"]
    flags = ["--position", f"{YELLOW_WINS} X", "--moves", "5", "--save", "a.json", *QUICK]
    assert "X moves 5: best move 6" in cli("analyze", *flags).success()
    assert json.loads(Path("a.json").read_text())["format_version"] == 2
    for path in ("a.json", f"{ROOT}/tests/fixtures/position_v2.json"):
        assert "best move 6" in cli("analyze", "--positions", path, *QUICK).success()
    assert "with_position" in str(read("a.fen", "X O\n", "games.go.Go5x5")[1])


def test_a_person_plays_on_from_a_board_with_the_side_that_is_to_move(cli):
    flags = ["--position", YELLOW_WINS, "--save", "a.json", *QUICK]
    out = cli("play", *flags, typed="6\n").success()
    saved = json.loads(Path("a.json").read_text())
    assert "the second player" in out and (saved["moves"], saved["result"]) == (["6"], "0-1")


def test_the_arena_plays_each_opening_from_both_seats(cli):
    Path("a.txt").write_text("XX-/OO-/--- X\n0 4\nXXX/OO-/--- O\n")
    flags = ["--game", TIC_TAC_TOE, "--num-games", 4, "--openings", "a.txt", "--save-games", "all"]
    result = cli("arena", "random", "random", *flags)
    assert result.success() and "line 3: the game is already over" in result.err
    games = paxzero.read_games("all", TIC_TAC_TOE)
    starts = [game.position or " ".join(game.moves[:2]) for game in games]
    assert sorted(starts) == ["0 4"] * 2 + ["XX-/OO-/--- X"] * 2 and starts[0] == starts[1]


def test_a_table_gives_boards_with_their_moves():
    table = "id,FEN,Moves,result\n1,XX-/OO-/--- O,5,\n2,XX-/OO-/---,,1-0\n3,,4 0,\n"
    assert read("a.csv", table) == ([("5", (-1, 1)), ("", (1, -1)), ("4 0", None)], [])


def test_plain_rules_for_three_take_hundreds_of_boards():
    cases = [(stones, turn) for stones in (1, 2) for turn in range(150)]
    lines = "".join(f"{stones}:{turn} moves {stones}\n" for stones, turn in cases)
    games, skipped = read("a.txt", lines + "1:x\n", PileWithBoards, players=3)
    assert [result.index(1) for _, result in games] == [turn % 3 for _, turn in cases]
    assert "invalid literal" in skipped[0]


class CountsEmptyCells(TicTacToeGame):
    """`e2` is the third of the empty cells. Its code needs JAX's arrays."""

    def _empty(self):
        return np.flatnonzero(~self.replace(stones=self.stones.at[0].add(0)).invalid_actions())

    def parse_action(self, text):
        return int(self._empty()[int(text.removeprefix("e"))])

    def format_action(self, action):
        return (
            f"cell{action}"
            if action not in self._empty()
            else f"e{self._empty().searchsorted(action)}"
        )


def test_a_text_is_read_anew_in_each_position_if_its_meaning_depends_on_that():
    # The last game is 0 2 3 4 6. Cell 1, which the first game calls e1, stays empty in it.
    lines = "e1\ne0 e2 e0 e1 e0\ne0 e1 e1 e1 e2\n"
    games, _ = read("a.txt", lines, CountsEmptyCells)
    assert games == [("e1", None), ("e0 e2 e0 e1 e0", (1, -1)), ("e0 e1 e1 e1 e2", (1, -1))]
