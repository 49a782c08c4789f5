"""What random play finds, against what the rules say."""

import functools

import jax
import numpy as np
import pytest

from examples.breakthrough import Breakthrough
from examples.clobber import ADJACENT, Clobber
from examples.dots_and_boxes import DotsAndBoxes
from examples.hex import Hex
from examples.pentago import Pentago
from examples.ultimate_tic_tac_toe import UltimateTicTacToe
from games import chinese_checkers
from games.chess import GardnerChess
from games.hex import HexGame
from helpers import play_out
from paxzero import kit
from paxzero.study import symmetries
from paxzero.study.board import possible_boards
from paxzero.study.structure import Structure
from paxzero.study.study import study_game
from paxzero.study.summary import summarise
from variants import (
    Converts,
    CountedNim,
    FourInPlanes,
    LopsidedBreakthrough,
    Row,
    ShuffledFour,
    Toggles,
    TransposedHex,
)


@functools.cache
def structure_of(game, **arguments):
    return study_game(game(**arguments)).structure


@pytest.mark.parametrize(
    "view",
    [
        "signed",
        "flat",
        "planes first",
        "planes last",
        "with empty",
        "0 1 2",
        "thousands",
        "by colour",
    ],
)
def test_the_same_game_is_found_however_its_board_is_shown(view):
    found = structure_of(Row, view=view)
    assert found.board.grid == (4, 5) and len(found.symmetries) == 4
    assert found.lines.length == 3 and set(found.lines.directions) == set(kit.LINE_DIRECTIONS)
    assert found.action_cells.fills == [[cell] for cell in range(20)]
    assert not any(found.action_cells.empties) and not found.connection
    assert (found.relabelling is not None) == (view == "by colour")


def test_a_cube_has_thirteen_directions_and_48_forms():
    found = structure_of(Row, shape=(3, 3, 3))
    assert found.board.grid == (3, 3, 3) and len(found.symmetries) == 48
    assert found.lines.length == 3 and len(found.lines.directions) == 13


@pytest.mark.parametrize("game", [functools.partial(Row, dead_line=True), LopsidedBreakthrough])
def test_one_exception_in_the_rules_refutes_a_symmetry(game):
    assert len(structure_of(game).symmetries) == 1


@pytest.mark.parametrize(
    ("game", "count"),
    [
        (ShuffledFour, 2),
        (Hex, 2),
        (Breakthrough, 2),
        (UltimateTicTacToe, 8),
        (Pentago, 8),
        (Clobber, 4),
    ],
)
def test_the_symmetries_hold_in_games_that_the_study_did_not_see(game, count):
    found, generator = structure_of(game), np.random.default_rng(1)
    assert len(found.symmetries) == count
    look = jax.jit(
        lambda env: (env.canonical_observation(), env.invalid_actions(), env.is_terminated())
    )
    for entries, actions in (map(np.array, dict(s).values()) for s in found.symmetries):
        env = image = game()
        while not look(env)[2]:
            (board, invalid, _), (other_board, other_invalid, _) = jax.device_get(
                (look(env), look(image))
            )
            np.testing.assert_array_equal(board.ravel()[entries], other_board.ravel())
            np.testing.assert_array_equal(invalid[actions], other_invalid)
            move = int(generator.choice(np.flatnonzero(~invalid)))
            env, reward = play_out(env, [move])
            image, other_reward = play_out(image, [actions.tolist().index(move)])
            assert reward == other_reward


def test_a_dropped_stone_s_cells_are_its_column_from_the_bottom():
    cells = structure_of(ShuffledFour).action_cells
    assert cells.drops
    assert cells.fills == [list(range(35 + column, -1, -7)) for column in ShuffledFour.ORDER]


def test_an_action_that_now_fills_its_cell_and_now_empties_it_still_gets_it():
    assert structure_of(Toggles).action_cells.fills == [[cell] for cell in range(20)]


def test_planes_that_hold_no_pieces_mislead_nothing():
    found = structure_of(FourInPlanes)
    assert found.board.grid == (6, 7) and found.stones == (0, 1) and found.lines.length == 4
    assert found.action_cells.drops and found.action_cells.overlays == [2, 3]
    assert found.action_cells.fills == [list(range(column, 42, 7)) for column in range(7)]
    assert [plane.is_uniform for plane in found.board.planes] == [False, False, False, True]


@pytest.mark.parametrize("planes_first", [True, False])
@pytest.mark.parametrize(
    ("grid", "num_planes", "has_history"),
    [
        ((10, 9), 14, False),
        ((6, 7), 6, False),
        ((6, 7), 8, False),
        ((8, 8), 8, False),
        ((4, 8), 3, False),
        ((3, 3), 3, False),
        ((5, 9), 4, True),
        ((9, 5), 4, True),
        ((6, 7), 17, True),
        ((4, 3), 194, True),
        ((9, 9), 17, True),
    ],
)
def test_planes_are_told_from_the_board_s_axes(grid, num_planes, has_history, planes_first):
    """Each kind of piece has a plane, and the last is a count. With history, planes overlap."""
    generator = np.random.default_rng(0)
    boards = 1.0 * (generator.integers(-4, num_planes, (300, *grid, 1)) == np.arange(num_planes))
    boards[..., 1] += has_history * boards[..., 0] + has_history * boards[..., 2]
    boards[..., 2] += has_history * boards[..., 0]
    boards[..., -1] = np.arange(300)[:, None, None] % 5
    shown = np.moveaxis(boards, -1, 1) if planes_first else boards
    (board,) = possible_boards(shown, np.zeros((300, 0)))
    assert (board.grid, board.planes_first) == (grid, planes_first)


def test_a_plane_for_each_of_several_tokens_that_share_cells_is_no_row_of_the_board():
    places = np.random.default_rng(0).integers(9, size=(300, 1, 6))
    boards = (places == np.arange(25)[:, None]).reshape(300, 5, 5, 6)
    assert possible_boards(boards, np.zeros((300, 0)))[0].grid == (5, 5)


def test_a_plane_that_random_play_leaves_empty_is_not_taken_for_one_number():
    boards = np.zeros((300, 5, 5, 3))
    boards[:, 0, 0, 0], boards[..., 1] = 1, np.arange(300)[:, None, None]
    (board,) = possible_boards(boards, np.zeros((300, 0)))
    assert [plane.is_uniform for plane in board.planes] == [False, True, False]


def test_a_step_s_cells_are_found_on_a_board_that_turns_by_a_third_after_it():
    (table,) = structure_of(chinese_checkers.ChineseCheckersGame).named_moves.tables
    steps = np.flatnonzero(~chinese_checkers._IS_HOP)
    found = np.array(table)[steps, :2]
    wanted = np.stack([chinese_checkers._FROM, chinese_checkers._TO], 1)[steps]
    assert (found == wanted).all(1).mean() > 0.8


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"grid":[4,5]', '"grid":[400000,500000]'),
        ('"fills":[[0]', '"fills":[[20]'),
        ('"entries":[0,', '"entries":[1,'),
    ],
)
def test_a_damaged_structure_is_refused(old, new):
    text = structure_of(Row, view="signed").to_json()
    assert Structure.model_validate_json(text).to_json() == text
    with pytest.raises(ValueError, match="do not fit together"):
        Structure.model_validate_json(text.replace(old, new))


def test_a_pawn_s_cells_are_the_same_for_both_players_once_the_board_is_turned():
    found = structure_of(Breakthrough)
    assert found.relabelling.cells == np.arange(36).reshape(6, 6)[::-1].ravel().tolist()
    for cell, way in np.ndindex(30, 3):
        if 0 <= cell % 6 + way - 1 < 6:
            action = 3 * cell + way
            assert found.action_cells.empties[action] == [cell]
            assert found.action_cells.fills[action] == [cell + 5 + way]
            assert found.relabelling.actions[action] == 3 * found.relabelling.cells[cell] + way
    assert not found.lines and not found.connection


@pytest.mark.parametrize("game", [Hex, TransposedHex, HexGame])
def test_hex_is_a_connection_that_both_players_see_from_top_to_bottom(game):
    found, transposed = structure_of(game), np.arange(49).reshape(7, 7).T.ravel().tolist()
    assert set(found.connection.neighbours) == set(kit.SIX_NEIGHBOURS)
    assert found.connection.axes == (0, 0) and not found.lines
    assert found.relabelling.actions == transposed and len(found.symmetries) == 2
    assert found.relabelling.cells == (list(range(49)) if game is TransposedHex else transposed)


@pytest.mark.slow
def test_a_game_is_won_by_counting_stones_only_if_the_rules_say_so():
    assert structure_of(Converts).forecast == "stones"
    others = (Hex, Breakthrough, Clobber, Pentago, UltimateTicTacToe, ShuffledFour)
    assert not any(structure_of(game).forecast for game in others)


def test_the_actions_that_can_be_legal_are_listed_where_most_cannot():
    assert structure_of(Clobber).met_actions == np.flatnonzero(ADJACENT).tolist()
    assert structure_of(Breakthrough).met_actions is None


def test_nothing_is_invented_for_games_with_no_grid():
    for game in (DotsAndBoxes, CountedNim):
        found = structure_of(game)
        assert len(found.board.grid) < 2 and len(found.symmetries) == 1
        assert not (found.lines or found.connection or found.relabelling)
    assert structure_of(DotsAndBoxes).game_length == 40


def test_an_action_whose_image_never_came_up_is_not_trusted_and_nor_is_that_image(monkeypatch):
    # Action 3 was never legal in the random games, though its image, action 0, was.
    mirror = np.array([-1, 2, 1, 0])
    monkeypatch.setattr(symmetries._Replay, "actions_through", lambda *_: mirror)
    assert study_game(Row(shape=(4,), length=2)).structure.unproven_actions == [0, 3]


def test_each_of_many_kinds_of_piece_gets_a_mark():
    boards = np.zeros((300, 9, 9))
    boards[:, 0, 0] = np.arange(300) % 29 - 14
    (board,) = possible_boards(boards, np.zeros((300, 0)))
    assert board.planes[0].values == list(range(-14, 15)) and board.planes[0].blank == 0


def test_a_study_repeats_and_says_what_it_found():
    study = study_game(Row())
    assert study.structure == structure_of(Row, view="signed")
    for words in ("4x5 grid", "values -1, 0, 1", "3 in a row", "4 symmetric forms", "microseconds"):
        assert words in summarise(study)


def test_a_piece_is_followed_to_the_cells_that_the_rules_would_name():
    undeclared = type("Undeclared", (GardnerChess,), {"action_cells": None})
    found = np.array(structure_of(undeclared).named_moves.tables[0])[:, :2]
    assert (found == GardnerChess().action_cells()).all(1).mean() > 0.98


def test_a_board_that_is_not_turned_for_black_gets_a_table_for_each_side():
    class Unturned(GardnerChess):
        def canonical_observation(self):
            planes = super().canonical_observation()
            return jax.numpy.where(self.player == 0, planes, planes[::-1])

        action_cells = None

    found = structure_of(Unturned)
    assert found.relabelling.cells == np.arange(25).reshape(5, 5)[::-1].ravel().tolist()
    for table in found.named_moves.tables:
        assert (np.array(table)[:, :2] == GardnerChess().action_cells()).all(1).mean() > 0.9
