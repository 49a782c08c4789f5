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


def first_lines_of_step(*lines):
    return GAME[GAME.index("refused = ") : GAME.index("\n        won =")], "\n        ".join(lines)


def finding(out, label, rule):
    """The text of one finding, which must be the only one of its kind."""
    (text,) = re.findall(rf"^{label} +(.*(?:\n +.*)*)", out, re.MULTILINE)
    assert text.startswith(rule.value)
    return text


def test_a_sound_game_passes_every_rule(cli, game):
    out = cli("check-game", game()).success()
    assert Rule.SYMMETRIES.value in out and Rule.CELL_TARGETS.value not in out
    assert out.count("ok  ") == 17 and "passes, in 256 random games" in out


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
    "assignment": (
        Rule.COMPILES,
        ("        won =", "        self.board[action] = 1\n        won ="),
        "self.board.at[cell].set(value)",
        None,
    ),
    "Python scalars": (
        Rule.FIXED_SHAPES,
        ("jnp.array(1)\n        self.over = jnp.array(False)", "1\n        self.over = False"),
        "self.turn, self.over",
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
    "cells": (Rule.CELL_TARGETS, method("cell_targets(self)", "2 * self.board"), "holds", 5),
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
        method("format_action(self, action)", "'x'"),
        "written 'x'",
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
        (("set(self.turn)", "set(jnp.float32(self.turn))"), Rule.FIXED_DTYPES, "jnp.float32(self"),
    ],
)
def test_what_may_be_intended_is_a_warning(cli, game, change, rule, words):
    assert words in finding(cli("check-game", game(*change)).success(), "warning", rule)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        ("np.random.rand()", "same number"),
        ("np.random.default_rng().random()", "same number"),
        ("__import__('jax').random.uniform(jnp.full(2, self.turn, 'uint32'))", "knows every draw"),
    ],
)
def test_hidden_chance_fails_with_the_way_to_declare_it(cli, game, draw, words):
    out = cli("check-game", game("-1.0, won)", f"-1.0, won * {draw})")).out
    assert words in finding(out, "FAILED", Rule.NO_CHANCE) and "chance_probabilities" in out


def test_a_rule_that_only_step_knows_is_found(cli, game):
    foul = first_lines_of_step(
        "refused = ~self.board.any() & (action != 4)",
        "self.board = self.board.at[action].set(self.turn)",
    )
    text = finding(cli("check-game", game(*foul)).success(), "warning", Rule.LENGTH)
    assert re.search(r"(8\d|9[0-4])% of random games are lost", text)  # 8 first moves in 9


def test_a_move_that_stands_still_is_no_failure(cli, game):
    idle = first_lines_of_step(
        "idle = (action == 0) & (self.board[1] == 0)",
        "self.board = jnp.where(idle, self.board, self.board.at[action].set(self.turn))",
        "refused, self.turn = False, jnp.where(idle, -self.turn, self.turn)",
    )
    out = cli("check-game", game(*idle)).out
    assert re.search(f"warning +{Rule.ACCEPTED.value}.*changes nothing", out)


@pytest.mark.parametrize(
    ("shown", "words"),
    [("(self.board > 0).reshape(3, 3)", "legal moves"), ("abs(self.observation())", "results")],
)
def test_an_observation_that_hides_something_gets_two_lines_of_moves(cli, game, shown, words):
    out = cli("check-game", game("self.observation() * self.turn", shown)).success()
    text = finding(out, "warning", Rule.WHOLE_POSITION)
    first, second = (line.split() for line in re.search(r"Moves: (.*)\n +And: (.*)", text).groups())
    assert f"different {words}" in text and first != second
    if words == "results":  # the same cells are taken, and then the same move is made
        assert (sorted(first), first[-1]) == (sorted(second), second[-1])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (method("apply(self, board, move)", "board"), "has its own apply"),
        (("super().__init__()", "super().__init__(); self.name = 'mine'"), "has its own name"),
        (("# more", "lines = LINES"), "array as a class attribute"),
        (("self.turn = jnp.array(1)", "self.turn = self.first = jnp.array(1)"), "same array"),
    ],
)
def test_a_clash_with_pax_is_named(cli, game, change, words):
    name = game(*change)
    assert words in cli("check-game", name).refusal()
    assert words in cli("train", "--game", name).refusal()


def test_a_name_that_pax_has_but_never_calls_may_be_used(cli, game):
    cli("check-game", game(*method("summary(self, width)", "width"))).success()


def test_a_refused_move_shows_also_where_the_observation_shows_the_turn(cli, game, tmp_path):
    name = game(*BROKEN["mask"][1])
    path = tmp_path / f"{tmp_path.name}.py"
    path.write_text(path.read_text().replace("reshape(3, 3)\n", "reshape(3, 3) + 3 * self.turn\n"))
    assert Rule.ACCEPTED.value in cli("check-game", name).refusal()


def test_a_reset_that_copies_from_an_attribute_is_sound(cli, game):
    old = "    def reset(self):\n        self.board = jnp.zeros(9, jnp.int32)"
    new = "    def reset(self):\n        self.empty = np.zeros(9, np.int32)\n"
    cli("check-game", game(old, new + "        self.board = jnp.asarray(self.empty)")).success()


@pytest.mark.slow
def test_a_pass_that_loses_is_not_taken_for_a_refused_move(cli, tmp_path):
    (tmp_path / "bare_go.py").write_text(
        "from games.go import GoGame\n"
        "class Game(GoGame):\n"
        "    def observation(self):\n"
        "        return super().observation()[..., [0, 6]]\n"
        "    def canonical_observation(self):\n"
        "        return super().canonical_observation()[..., [0, 6]]\n"
    )
    out = cli("check-game", "bare_go.Game", "--game-args", "size=3").success()
    assert f"ok       {Rule.ACCEPTED.value}" in out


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
