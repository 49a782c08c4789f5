"""Warm starts of the default network."""

import numpy as np
import pytest

from agents._other_board import tower_for_board
from agents._structured_inputs import _of_the_board
from agents._tower import Tower
from game_nets import ROW, answer, examples_of, opinionated, some_positions, with_board
from helpers import assert_same_arrays
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs.warm_start import warm_start
from paxzero.storage.model_files import StoredModel
from paxzero.storage.records import ExportRecord
from paxzero.storage.trees import named_leaves
from paxzero.study.structure import Board, Plane, parse_structure


def grown(game, options=(), **changes):
    blueprint, env, small = opinionated(game, **dict.fromkeys(options, True))
    record = ExportRecord(**blueprint.model_dump(), iteration=1)
    stored = StoredModel(named_leaves(small), record, "old", 1)
    return env, small, warm_start(TrainSettings(game=game, **changes), stored)[0][2].eval()


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("variants.RowWithFeatures", ()),
        ("variants.CountedNim", ()),
        ("variants.Converts", ()),
        ("variants.Converts", ("gated", "tower_only")),
    ],
)
def test_a_larger_network_computes_the_same(game, options):
    sizes = {"width": 13, "depth": 2, "channels": 6, "num_blocks": 2}
    env, small, large = grown(game, options, agent_args=sizes)
    given = examples_of(small, some_positions(env, 3))
    for ours, theirs in zip(answer(large, given), answer(small, given), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_trained_tower_cannot_become_gated():
    with pytest.raises(UserError, match="its tower is not gated"):
        grown(ROW, agent_args={"gated": True})


def test_a_network_without_a_tower_answers_and_can_get_one():
    game = "variants.ShuffledFour"
    blueprint, env, small = build(game, {}, None, {})
    stored = StoredModel(
        named_leaves(small), ExportRecord(**blueprint.model_dump(), iteration=1), "old", 1
    )
    large = warm_start(TrainSettings(game=game, agent_args={"channels": 4}), stored)[0][2]
    given = examples_of(small, some_positions(env, 3))
    assert small.tower is None and large.tower
    for ours, theirs in zip(answer(large.eval(), given), answer(small.eval(), given), strict=True):
        assert np.ptp(theirs) > 1e-3
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_shared_layers_move_to_a_larger_board():
    _, small, large = grown(ROW, game_args={"shape": [5, 7]})
    assert parse_structure(large.structure_json).board.grid == (5, 7)
    assert_same_arrays(small.tower.stem, large.tower.stem)
    before, after = (net.tower.blocks[0].filter.weight for net in (small, large))
    np.testing.assert_array_equal(after.reshape(9, 13, 4)[1:-1, 2:-2], before.reshape(7, 9, 4))


@pytest.mark.parametrize(
    ("old", "new"),
    [([-2, -1, 0, 1, 2], [-1, 0, 2]), ([-1, 1], [0]), ([0], [-0.5, 0.5]), ([0, 1], [0, 1, 2, 3])],
)
def test_a_tower_makes_the_same_of_a_plane_in_which_the_study_met_other_values(old, new):
    def board(values):
        blank = 0 if 0 in values else values[0]
        plane = Plane(values=values, blank=blank, scale=np.ptp(values) or 1)
        planes = [plane, Plane(values=[0, 1], blank=0, scale=1)]
        return Board(observation_shape=(2, 2, 2), grid=(2, 2), planes_first=True, planes=planes)

    def inputs(board):
        values = np.array([np.resize(new, 4), [0, 0, 1, 1]], "f")[..., None]
        amounts = [(v - p.blank) / p.scale for v, p in zip(values, board.planes, strict=True)]
        planes = _of_the_board(with_board(board), board.to_marks(values), np.array(amounts))[1]
        return np.concatenate([*planes, np.ones((1, 4, 1))], dtype="f")

    tower = Tower((2, 2), len(inputs(board(old))), 2, 4, 0)
    moved = tower_for_board(tower, with_board(board(old)), with_board(board(new)))
    wanted = tower.stem(inputs(board(old)))
    np.testing.assert_allclose(moved.stem(inputs(board(new))), wanted, atol=1e-5)


@pytest.mark.slow
def test_go_s_tower_moves_to_another_board_and_komi():
    blueprint, _, agent = build("games.go.Go7x7", {}, None, {}, seed=1)
    record = ExportRecord(**blueprint.model_dump(), iteration=1)
    stored = StoredModel(named_leaves(agent), record, "old", 1)
    given = TrainSettings(game="games.go.GoGame", game_args={"size": 4, "komi": 0})
    tower = warm_start(given, stored)[0][2].tower
    assert len(tower.stem.weight) != len(stored.weights["tower/stem/weight"])
    np.testing.assert_array_equal(tower.head.weight, stored.weights["tower/head/weight"])
