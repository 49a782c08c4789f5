"""The kit against plain loops and SciPy, and the built-in games' use of it."""

import ast
import itertools
import re
import shutil

import jax
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from games.gomoku import GomokuGame
from helpers import ROOT, play_out
from paxzero import kit
from utils import import_class

NEIGHBOURHOODS = [kit.FOUR_NEIGHBOURS, kit.SIX_NEIGHBOURS, kit.EIGHT_NEIGHBOURS]
boards = st.integers(0, 10**6).map(lambda seed: np.random.default_rng(seed).random((3, 5)) < 0.55)
flood_fill, neighbours = (jax.jit(f, static_argnums=-1) for f in (kit.flood_fill, kit.neighbours))
has_line = jax.jit(kit.has_line, static_argnums=1)


def footprint(directions):
    return np.array([[(r, c) in directions for c in (-1, 0, 1)] for r in (-1, 0, 1)])


@given(boards, boards, st.sampled_from(NEIGHBOURHOODS))
def test_flood_fill_and_neighbours_agree_with_scipy(start, within, directions):
    start = start & np.eye(3, 5, dtype=bool)
    groups, _ = scipy.ndimage.label(within, footprint(directions))
    wanted = np.isin(groups, groups[start]) & within
    np.testing.assert_array_equal(flood_fill(start, within, directions), wanted)
    around = scipy.ndimage.binary_dilation(start, footprint(directions))
    np.testing.assert_array_equal(neighbours(start, directions), around)


@given(boards, st.integers(2, 6))
def test_lines_agree_with_plain_loops(cells, length):
    stones = set(map(tuple, np.argwhere(cells).tolist()))
    wanted = any(
        all((row + down * i, column + right * i) in stones for i in range(length))
        for (row, column), (down, right) in itertools.product(stones, kit.EIGHT_NEIGHBOURS)
    )
    assert has_line(cells, length) == wanted


def test_shift_brings_in_zeros():
    assert kit.shift(np.arange(1, 7).reshape(2, 3), (1, -1)).tolist() == [[0, 0, 0], [2, 3, 0]]


@pytest.mark.parametrize("path", sorted((ROOT / "games").glob("*.py")), ids=lambda path: path.name)
def test_a_built_in_game_imports_nothing_of_the_engine_but_the_kit(path):
    imports = [n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)]
    private = [n.module for n in imports if re.match(r"paxzero(?!\.kit(\.bitboards)?$)", n.module)]
    assert private == ["paxzero.game.plain_game", "paxzero.game.compiled_game"] * (
        path.name == "env.py"
    )


def test_a_copy_of_a_built_in_game_is_its_equal(cli):
    shutil.copy(ROOT / "games/gomoku.py", "copied_gomoku.py")
    copy = import_class("copied_gomoku.GomokuGame")
    ours, theirs = (play_out(game(), [40, 3])[0] for game in (copy, GomokuGame))
    assert ours.default_settings() == theirs.default_settings()
    assert ours.board_view(3) == theirs.board_view(3) and ours.render(3) == theirs.render(3)


def test_the_manual_s_examples_pass_the_checker_and_have_boards(cli, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/kit.md").read_text(), re.S)
    (tmp_path / "kit_examples.py").write_text("\n\n".join(blocks))
    names = re.findall(r"^class (\w+)", "\n".join(blocks), re.M)
    assert len(names) == 3
    for name in names:
        assert "warning" not in cli("check-game", f"kit_examples.{name}").success()
        env = import_class(f"kit_examples.{name}")()
        assert env.parse_action(env.format_action(7)) == 7 and env.board_view(None)["targets"]
