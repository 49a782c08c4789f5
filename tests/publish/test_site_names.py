"""The names that a page gives to moves, beside the game's own in games that it has not seen."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from games.tic_tac_toe import TicTacToeGame
from paxzero.notation.referee import Referee
from paxzero.publish import site_names


class Wide(TicTacToeGame):
    """With more arrays in its state, of which a notation may read a little or all."""

    def reset(self):
        super().reset()
        self.scenery, self.marks = jnp.arange(40).reshape(5, 8) % 3, jnp.zeros((3, 3), int)

    def make_move(self, action):
        self.marks = self.marks.at[action // 3, action % 3].set(1 - 2 * (action % 2))
        return super().make_move(action)


def stone(env, action):
    return env.marks.reshape(-1)[(action + 1) % 9]


NOTATIONS = {
    "by a cell": lambda env, a: f"{a}{'x' if stone(env, a) else '-'}",
    "through NumPy": lambda env, a: (
        f"{a}:{np.flip(np.asarray(env.marks)).ravel()[a]}"
        + "abc"[jax.device_get(env.scenery)[2, a % 8]]
    ),
    "by a cell that a cell names": lambda env, a: f"{a}/{env.scenery[stone(env, a) + 1, 0]:02}",
    "by arithmetic": lambda env, a: f"{a}={(2 - env.scenery * stone(env, a) > 1)[3, a % 8]}",
    "by a list": lambda env, a: {0: "a", 1: "b", 2: "c"}[env.scenery.tolist()[1][a % 8]] + str(a),
}
OF_EVERYTHING = {
    "by a sum": lambda env, a: f"{a}+{int(env.scenery.sum() + stone(env, a))}",
    "compiled": lambda env, a: f"{a}+{jax.jit(stone)(env, a)}",
}


@pytest.fixture(scope="module")
def boards():
    referee, generator, found = Referee(Wide(), 1), np.random.default_rng(0), []
    for _ in range(6):
        board = referee.start
        while not board.is_over:
            found.append(board)
            (board,) = referee.play([board], [generator.choice(np.flatnonzero(board.legal))])
    return found


def look_up(tree, env):
    while "cell" in tree:
        array, place = tree["cell"]
        tree = dict(tree["branches"]).get(jax.tree.leaves(env)[array].item(place), {})
    return tree.get("name")


@pytest.mark.parametrize("kind", [*NOTATIONS, *OF_EVERYTHING])
def test_a_name_is_the_game_s_own_or_else_missing(boards, monkeypatch, kind):
    monkeypatch.setattr(Wide, "format_action", (NOTATIONS | OF_EVERYTHING)[kind])
    trees = site_names.name_trees(boards[:18])
    for board in boards[18:]:
        for move in np.flatnonzero(board.legal).tolist():
            own = jax.device_put(board.env).format_action(move)
            assert look_up(trees[move], board.env) == (own if kind in NOTATIONS else None)
