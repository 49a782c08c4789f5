"""`check-game` on sound games, and on games broken in one way each."""

import re

import pytest

from helpers import CONNECT_FOUR, CONNECT_TWO, SMALL, TIC_TAC_TOE
from paxzero.checker import checker
from paxzero.checker.findings import Rule

GAME = """
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

LINES = np.array([[0,1,2], [3,4,5], [6,7,8], [0,3,6], [1,4,7], [2,5,8], [0,4,8], [2,4,6]])


class Game(Enviroment):
    def __init__(self):
        super().__init__()
        self.over = jnp.array(False)
        self.reset()

    def reset(self):
        self.board = jnp.zeros(9, jnp.int32)
        self.turn = jnp.array(1)
        self.over = jnp.array(False)  # again

    @pax.pure
    def step(self, action):
        refused = self.board[action] != 0
        self.board = jnp.where(refused, self.board, self.board.at[action].set(self.turn))
        won = (self.board[LINES] == self.turn).all(1).any()
        self.over = won | refused | (self.board != 0).all()
        self.turn = -self.turn
        return self, jnp.where(refused, -1.0, won)

    def is_terminated(self):
        return self.over

    def observation(self):
        return self.board.reshape(3, 3)

    def canonical_observation(self):
        return self.observation() * self.turn

    def num_actions(self):
        return 9

    def max_num_steps(self):
        return 9

    def invalid_actions(self):
        return self.board != 0

    def symmetries(self, state, weights):
        return [(state, weights), (state.T, weights.reshape(3, 3).T.reshape(9))]

    # more
"""


@pytest.fixture(autouse=True)
def few_batches(monkeypatch):
    monkeypatch.setattr(checker, "_MOST_BATCHES", 2)


@pytest.fixture
def game(tmp_path):
    def write(old="", new=""):
        assert old in GAME
        (tmp_path / f"{tmp_path.name}.py").write_text(GAME.replace(old, new))
        return f"{tmp_path.name}.Game"

    return write


def method(signature, result):
    return "# more", f"def {signature}:\n        return {result}"


def finding(out, label, rule):
    """The text of one finding, which must be the only one of its kind."""
    (text,) = re.findall(rf"^{label} +(.*(?:\n +.*)*)", out, re.MULTILINE)
    assert text.startswith(rule.value)
    return text


def test_a_sound_game_passes_every_rule(cli, game):
    out = cli("check-game", game()).success()
    assert out.count("ok  ") == len(Rule) and "passes, in 256 random games" in out


BROKEN = {
    "an if": (
        Rule.COMPILES,
        ("jnp.where(refused, -1.0, won)", "-1.0 if refused else won"),
        "if refused",
        None,
    ),
    "NumPy": (
        Rule.COMPILES,
        ("self.board != 0\n", "np.array(self.board) != 0\n"),
        "invalid_actions",
        None,
    ),
    "growth": (Rule.FIXED_SHAPES, ("= -self.turn", "= -self.turn[None]"), "self.turn", None),
    "two views": (Rule.FIXED_SHAPES, ("self.observation() *", "self.board *"), "(9,)", None),
    "dtype": (
        Rule.FIXED_DTYPES,
        ("= -self.turn", "= -1.0 * self.turn"),
        "self.turn is int32",
        None,
    ),
    "reset": (Rule.RESET, ("self.over = jnp.array(False)  # again", ""), "self.over", 5),
    "stuck": (
        Rule.LEGAL_MOVE,
        ("self.board != 0\n", "(self.board != 0) | (self.board[4] < 0)\n"),
        "",
        2,
    ),
    "over at once": (Rule.LEGAL_MOVE, ("False)  # again", "True)"), "before its first", 1),
    "mask": (Rule.ACCEPTED, ("self.board != 0\n", "self.board > 0\n"), "with a loss", 3),
    "dead cells": (
        Rule.ACCEPTED,
        ("[action] != 0\n", "[action] != (action % 8 == 0)\n"),
        "loss",
        1,
    ),
    "third result": (Rule.FIXED_SHAPES, ("-1.0, won)", "-1.0, won), won"), "self, reward", None),
    "counted cap": (
        Rule.COMPILES,
        method("max_num_steps(self)", "9 * int(self.turn)"),
        "max_num",
        None,
    ),
    "cap": (Rule.ENDS, method("max_num_steps(self)", 5), "max_num_steps, 5", 5),
    "reward": (Rule.REWARDS, ("-1.0, won)", "-1.0, 2 * won)"), "pays 2", 5),
    "NaN": (Rule.REWARDS, ("-1.0, won)", "-1.0, won / won)"), "pays nan", 1),
    "sum": (Rule.REWARDS, ("-1.0, won)", "-1.0, 0.2 * self.turn)"), "add up to", 6),
    "player": (Rule.PLAYER, method("current_player(self)", "self.turn"), "gives -1", 1),
    "infinity": (Rule.FINITE, ("() * self.turn", "() / (self.turn > 0)"), "", 1),
    "weights": (Rule.SYMMETRIES, ("weights.reshape(3, 3).T.reshape(9)", "weights"), "form 1", 2),
    "board": (Rule.SYMMETRIES, ("(state.T,", "(state,"), "form 1", 1),
    "no symmetry": (
        Rule.SYMMETRIES,
        method("symmetries(self, s, w)", "[(np.roll(s, 1), np.roll(w, 1))]"),
        "over",
        5,
    ),
    "shape": (Rule.SYMMETRIES, (".T.reshape(9)", ".T"), "keep the shapes", None),
    "cells": (Rule.SELF_PLAY, method("cell_targets(self)", "2 * self.board"), "holds", 5),
    "all left out": (
        Rule.SELF_PLAY,
        method(
            "for_self_play(self)",
            "self.replace_method(invalid_actions=lambda s: (s.board != 0) | (s.turn < 0))",
        ),
        "rules out every move",
        1,
    ),
    "notation": (
        Rule.NOTATION,
        method("format_action(self, action)", "'abcdefghi'[action]"),
        "None",
        1,
    ),
    "picture": (Rule.NOTATION, method("render(self)", "1 / 0"), "ZeroDivisionError", 1),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_rule_is_named_with_the_fewest_moves(cli, game, name):
    rule, change, words, num_moves = BROKEN[name]
    result = cli("check-game", game(*change))
    assert rule.value in result.refusal()
    text = finding(result.out, "FAILED", rule)
    assert words in text
    moves = re.search(r"Moves: (.*)", text)
    assert (moves and len(moves[1].split())) == num_moves, text


def test_the_moves_shown_do_break_the_rule(cli, game):
    text = cli("check-game", game(*BROKEN["mask"][1])).out
    *earlier, last = re.search(r"Moves: (.*)", text)[1].split()
    assert last == earlier[1]


@pytest.mark.parametrize(
    ("change", "rule", "words"),
    [
        (("-1.0, won)", "-1.0, -1.0 * won)"), Rule.RESULTS, "lost by the last mover"),
        (("-1.0, won)", "-1.0, 0.0)"), Rule.RESULTS, "nothing to learn"),
        (("-1.0, won)", "-1.0, -1.0 * won * self.turn)"), Rule.RESULTS, "first player wins every"),
        (("[action] != 0\n", "[action] != (action == 4)\n"), Rule.ACCEPTED, "with a loss"),
        (
            method("symmetries(self, s, w)", "[(s, w), (s.T, w)][: 1 + s.any()]"),
            Rule.SYMMETRIES,
            "",
        ),
        (method("max_num_steps(self)", 8), Rule.ENDS, "count as draws"),
    ],
)
def test_what_may_be_intended_is_a_warning(cli, game, change, rule, words):
    assert words in finding(cli("check-game", game(*change)).success(), "warning", rule)


def test_a_refused_move_shows_also_where_the_observation_shows_the_turn(cli, game, tmp_path):
    name = game(*BROKEN["mask"][1])
    path = tmp_path / f"{tmp_path.name}.py"
    path.write_text(path.read_text().replace("reshape(3, 3)\n", "reshape(3, 3) + 3 * self.turn\n"))
    assert Rule.ACCEPTED.value in cli("check-game", name).refusal()


def test_a_reset_that_copies_from_an_attribute_is_sound(cli, game):
    old = "    def reset(self):\n        self.board = jnp.zeros(9, jnp.int32)"
    new = "    def reset(self):\n        self.empty = np.zeros(9, np.int32)\n"
    cli("check-game", game(old, new + "        self.board = jnp.asarray(self.empty)")).success()


def test_a_pass_that_loses_is_not_taken_for_a_refused_move(cli, tmp_path):
    (tmp_path / "bare_go.py").write_text(
        "from games.go import GoGame\n"
        "class Game(GoGame):\n"
        "    def observation(self):\n"
        "        return super().observation()[..., [0, 6]]\n"
        "    def canonical_observation(self):\n"
        "        return super().canonical_observation()[..., [0, 6]]\n"
    )
    assert "warning" not in cli("check-game", "bare_go.Game", "--game-args", "size=3").success()


def test_training_refuses_a_broken_game_unless_told_not_to_check(cli, game, tmp_path):
    train = ["train", "--game", game(*BROKEN["weights"][1]), *SMALL, "--eval-interval", 0]
    message = cli(*train).refusal()
    assert Rule.SYMMETRIES.value in message and "Moves: " in message and "--skip-check" in message
    assert not list(tmp_path.glob("runs/*/*.*json*"))
    cli(*train, "--skip-check", "--num-iterations", 1).success()


def test_training_only_warns_of_games_that_are_cut_off(cli, game):
    flags = [*SMALL, "--eval-interval", 0, "--num-iterations", 1]
    assert Rule.ENDS.value in cli("train", "--game", game(*BROKEN["cap"][1]), *flags).success()


@pytest.mark.parametrize(
    "arguments",
    [
        [CONNECT_TWO],
        [TIC_TAC_TOE],
        [CONNECT_FOUR],
        ["games.go.Go5x5"],
        ["games.othello.OthelloGame"],
        ["games.hex.HexGame"],
        ["games.gomoku.GomokuGame"],
        ["games.gomoku.GomokuGame", "--game-args", "num_rows=3,num_cols=5"],
        ["games.kalah.KalahGame"],
        ["games.pgx_adapter.PgxGame", "--game-args", "name=connect_four"],
    ],
    ids=" ".join,
)
def test_the_built_in_games_pass(cli, arguments):
    out = cli("check-game", *arguments).success()
    assert "warning" not in out and "passes" in out
