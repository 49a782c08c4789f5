"""The default network, its inputs, and runs that use it."""

import functools
import json
import pickle
import shutil

import jax
import numpy as np
import pytest

import paxzero
from agents._line_planes import line_inputs
from agents._other_board import tower_for_board
from agents._structured_inputs import _of_the_board, network_inputs
from agents._tower import GatedBlock, Tower, WholeBoardFilter, _reach
from agents.game_net import GameNet
from games.go import Go9x9
from games.hex import HexGame
from games.othello import OthelloGame
from helpers import SMALL, assert_same_arrays, play_out, read_metrics
from paxzero import kit
from paxzero.analysis.effort import affordable_simulations
from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.base.compiler import jit
from paxzero.base.errors import UserError
from paxzero.base.networks import Context, call_network
from paxzero.base.positions import advance, context_for, legal_actions, observe, start_positions
from paxzero.base.settings import TrainSettings
from paxzero.runs.memory import estimate_memory
from paxzero.runs.warm_start import warm_start
from paxzero.storage.blueprint import DEFAULT_AGENT, build
from paxzero.storage.model_files import StoredModel, read_model
from paxzero.storage.records import ExportRecord
from paxzero.storage.trees import named_leaves
from paxzero.study.structure import Board, Lines, Plane, parse_structure
from paxzero.training.replay import Examples
from paxzero.training.symmetry import make_augment
from utils import load_model, save_model

ROW, HEX = "variants.Row", "examples.hex.Hex"
BREAKTHROUGH = "examples.breakthrough.Breakthrough"
TINY = {"width": 8, "depth": 1, "channels": 4, "num_blocks": 1}


@functools.cache
def opinionated(game, **agent_args):
    """A small network whose every weight matters."""
    blueprint, env, agent = build(game, {}, None, TINY | agent_args)
    generator = np.random.default_rng(0)
    noisy = jax.tree.map(
        lambda w: np.array(w) + generator.normal(0, 0.2, w.shape).astype("f"), agent.parameters()
    )
    return blueprint, env, agent.update_parameters(noisy).eval()


step = jit(lambda p, luck: advance(p, (legal_actions(p) * luck).argmax(1)).positions)
answer_alone = jit(lambda agent, observation: agent(observation))


def some_positions(env, num_moves):
    positions, generator = start_positions(env, 8), np.random.default_rng(0)
    for _ in range(num_moves):
        positions = step(positions, generator.random((8, env.num_actions())))
    return positions


@jit
def examples_of(agent, positions):
    legal = legal_actions(positions)
    return Examples(
        observe(positions), legal, None, None, None, context_for(agent, positions, legal)
    )


answer = jit(lambda agent, given: call_network(agent, given.observation, given.context)[1][:2])


def test_preparing_a_network_for_many_calls_changes_no_answer():
    _, env, agent = opinionated(ROW)
    given = examples_of(agent, some_positions(env, 3))
    prepared = jit(lambda agent: agent.for_many_calls().for_many_calls())(agent)
    for ours, theirs in zip(answer(prepared, given), answer(agent, given), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_line_planes_are_what_plain_loops_give():
    boards = np.random.default_rng(0).choice([-1, 0, 0, 1], (20, 5 * 6))
    rule = Lines(length=4, directions=kit.LINE_DIRECTIONS)
    planes = np.asarray(jit(lambda b: line_inputs((5, 6), rule, b == 1, b == -1).planes)(boards.T))
    planes = planes.swapaxes(1, 2)
    wanted = np.zeros_like(planes).reshape(2, 2, 3, 20, 30)
    for index, side, lacking in np.ndindex(20, 2, 3):
        board = boards[index] * (1 - 2 * side)
        for direction in kit.LINE_DIRECTIONS:
            count = np.zeros(30)
            for line in kit.lines((5, 6), 4, [direction]):
                count[line] += board[line].min() >= 0 and board[line].sum() == 3 - lacking
            wanted[:, side, lacking, index] += (board == 0) * np.array([count > 0, count > 1])
    np.testing.assert_array_equal(planes, wanted.reshape(planes.shape))
    assert planes.any((1, 2)).sum() > 9


@pytest.mark.parametrize("num_moves", [12, 13])
def test_where_stones_drop_the_planes_go_by_colour_and_are_what_plain_loops_give(num_moves):
    _, env, agent = opinionated("variants.ShuffledFour")
    positions = some_positions(env, num_moves)
    structure, seat = parse_structure(agent.structure_json), np.full(8, num_moves % 2)
    inputs = jit(lambda o: network_inputs(structure, o, Context(seat=seat)))(observe(positions))
    boards = np.reshape(observe(positions), (8, 42)) * (-1) ** num_moves
    wanted = np.zeros((2, 2, 42, 8))
    for index, colour in np.ndindex(8, 2):
        board = boards[index] * (1 - 2 * colour)
        for line in kit.lines((6, 7), 4):
            if board[line].min() >= 0 and board[line].sum() in (2, 3):
                wanted[colour, 3 - board[line].sum(), line, index] += board[line] == 0
    wanted[:, 0] = wanted[:, 0] > 0
    wanted[:, 1] = np.minimum(0.6 * wanted[:, 1], 2) * (1 - wanted[:, 0])
    assert wanted.any((2, 3)).all()
    np.testing.assert_allclose(inputs.planes[-5:-1], wanted.reshape(4, 42, 8), atol=1e-6)


def test_a_uniform_plane_is_read_once_and_a_count_gives_the_tower_no_marks():
    planes = [
        Plane(values=list(range(count)), blank=0, scale=1, is_uniform=is_uniform)
        for count, is_uniform in ((2, False), (7, True), (20, True))
    ]
    board = Board(observation_shape=(3, 3, 3), grid=(3, 3), planes_first=True, planes=planes)
    values = np.stack([np.eye(3).ravel(), np.full(9, 4), np.full(9, 19)])[..., None]
    flat, for_the_tower = _of_the_board(board, board.to_marks(values), values)
    wanted = [*np.eye(3).ravel(), *np.eye(6)[3], *np.eye(19)[18], 4, 19]
    assert np.concatenate([part.ravel() for part in flat]).tolist() == wanted
    assert sum(map(len, for_the_tower)) == 1 + 6 + 3


def test_the_whole_board_filter_is_a_convolution():
    layer, x = WholeBoardFilter((3, 5), 2), np.random.default_rng(0).random((2, 15, 1), np.float32)
    kernel, wanted = np.asarray(layer.weight).T.reshape(2, 5, 9) * _reach((3, 5)), np.zeros_like(x)
    for a, b, c, d in np.ndindex(3, 5, 3, 5):
        wanted[:, 5 * c + d, 0] += x[:, 5 * a + b, 0] * kernel[:, c - a + 2, d - b + 4]
    np.testing.assert_allclose(jit(lambda layer: layer(x))(layer), wanted, atol=1e-5)


@pytest.mark.parametrize(
    "game", ["variants.RowWithFeatures", "variants.ShuffledFour", BREAKTHROUGH]
)
def test_in_play_a_symmetric_form_gets_the_symmetric_answer(game):
    _, env, agent = opinionated(game)
    given = examples_of(agent, some_positions(env, 3))
    logits, values = answer(agent, given)
    turn = jit(make_augment(env, agent))
    turned = turn(given._replace(policy=logits), np.arange(1, 9, dtype=np.uint32))
    assert not np.array_equal(turned.observation, given.observation)
    np.testing.assert_allclose(answer(agent, turned)[0], turned.policy, atol=1e-4)
    np.testing.assert_allclose(answer(agent, turned)[1], values, atol=1e-5)
    assert not np.allclose(answer(agent.without_averaging(), turned)[1], values, atol=1e-4)


@pytest.mark.parametrize("game", [HEX, "variants.ShuffledFour"])
@pytest.mark.parametrize("num_moves", [4, 5])
def test_the_observation_alone_gives_the_same_where_it_tells_the_seat_and_moves(game, num_moves):
    _, env, agent = opinionated(game)
    given = examples_of(agent, some_positions(env, num_moves))
    alone = answer_alone(agent, given.observation[2])
    for ours, theirs in zip(alone, answer(agent, given), strict=True):
        np.testing.assert_allclose(ours, theirs[2], atol=1e-4)


@pytest.mark.parametrize("field", ["legal", "seat", "cell_features", "action_features"])
def test_every_part_of_the_context_reaches_the_network(field):
    _, env, agent = opinionated("variants.RowWithFeatures")
    given = examples_of(agent, some_positions(env, 3))
    part = getattr(given.context, field)
    other = given.context._replace(**{field: 1 - part if field == "seat" else part[::-1]})
    assert not np.allclose(answer(agent, given)[0], answer(agent, given._replace(context=other))[0])


def test_with_shared_outputs_for_unmet_actions_the_others_get_the_same_answers():
    _, env, whole = opinionated(BREAKTHROUGH)
    structure = parse_structure(whole.structure_json)
    met = [action for action in range(108) if 0 <= action // 3 % 6 + action % 3 - 1 < 6]
    few = GameNet((6, 6), 108, structure.model_copy(update={"met_actions": met}), **TINY).eval()
    outputs = np.concatenate([[0, 1], 2 + np.array(met), 2 + np.arange(61)])
    head = whole.head.replace(weight=whole.head.weight[:, outputs], bias=whole.head.bias[outputs])
    layers = ("tower", "of_inputs", "of_colours", "of_tower", "layers")
    few = few.replace(head=head, **{name: getattr(whole, name) for name in layers})
    unmet = np.setdiff1d(np.arange(108), met)
    for num_moves in (4, 5):  # the second player's actions are renumbered
        given = examples_of(whole, some_positions(env, num_moves))
        ours, theirs = (answer(net.without_averaging(), given)[0] for net in (few, whole))
        np.testing.assert_allclose(ours[:, np.array(met)], theirs[:, np.array(met)], atol=1e-4)
        assert len(np.unique(ours[0, unmet])) == len(unmet)  # in case they are legal after all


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


def test_a_gated_block_s_output_grows_no_faster_than_its_input():
    block, x = GatedBlock((3, 3), 4, 1), np.random.default_rng(0).normal(size=(4, 9, 16))
    large, larger = (np.abs(jit(lambda x: block(x, None))(size * x)).mean() for size in (1e3, 1e4))
    assert larger / large == pytest.approx(10, rel=0.05)


def test_with_tower_only_the_value_rests_on_the_tower_alone():
    _, env, agent = opinionated("variants.Converts", gated=True, tower_only=True)
    given = examples_of(agent, some_positions(env, 3))
    deaf = agent.replace(of_tower=agent.of_tower.silent())
    assert np.ptp(answer(deaf, given)[1]) < 1e-6 < 1e-3 < np.ptp(answer(agent, given)[1])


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
        planes = _of_the_board(board, board.to_marks(values), np.array(amounts))[1]
        return np.concatenate([*planes, np.ones((1, 4, 1))], dtype="f")

    tower = Tower((2, 2), len(inputs(board(old))), 2, 4, 0)
    moved = tower_for_board(tower, board(old), board(new))
    wanted = tower.stem(inputs(board(old)))
    np.testing.assert_allclose(moved.stem(inputs(board(new))), wanted, atol=1e-5)


@pytest.mark.slow
def test_the_shipped_go_model_s_tower_moves_to_another_board_and_komi():
    stored = read_model(Go9x9().shipped_model())
    given = TrainSettings(game="games.go.GoGame", game_args={"size": 4, "komi": 0})
    tower = warm_start(given, stored)[0][2].tower
    assert len(tower.stem.weight) != len(stored.weights["tower/stem/weight"])
    np.testing.assert_array_equal(tower.head.weight, stored.weights["tower/head/weight"])


def test_hints_search_less_where_the_tower_s_weights_are_used_at_every_cell():
    model = paxzero.open_model(OthelloGame().shipped_model())
    weights = sum(w.size for w in jax.tree.leaves(model.agent.parameters()))
    forms = len(parse_structure(model.agent.structure_json).symmetries)
    assert 64 < affordable_simulations(model) < 2**30 / (2 * weights * forms)


def test_a_search_against_the_clock_looks_at_one_form():
    model = paxzero.open_model(HexGame().shipped_model())
    averaged = Searcher(model)
    plain = Searcher(model._replace(agent=model.agent.without_averaging()))
    (board,) = averaged.referee.play([averaged.referee.start], [9])

    def value(searcher, *limit):
        return searcher.search(board, SearchLimit(*limit)).analysis.value

    # With no time at all, a search has one simulation.
    assert value(averaged, 10_000, 0) == value(plain, 1)
    assert value(averaged, 100, 0) == value(averaged, 1) != value(plain, 1)


def test_the_memory_of_a_learning_step_grows_with_a_wide_tower():
    _, env, agent = opinionated(ROW)
    structure = parse_structure(agent.structure_json)
    narrow, wide = (
        estimate_memory(
            TrainSettings(),
            env,
            GameNet(structure.board.observation_shape, env.num_actions(), structure, channels=n),
        )["--batch-size"]
        for n in (48, 96)
    )
    assert wide / narrow == pytest.approx(2, rel=0.15)


def test_a_long_row_is_filtered_without_a_large_table():
    layer, x = WholeBoardFilter((300,), 1), np.eye(300, dtype=np.float32)[None, :, 7:8]
    program = jit(lambda layer: layer(x)).lower(layer)
    wanted = (np.asarray(layer.weight)[:, 0] * _reach((300,)))[292:592]
    np.testing.assert_allclose(program.compile()(layer).ravel(), wanted, atol=1e-6)
    assert len(program.as_text()) < 2e6


def test_a_large_grid_is_filtered_along_one_axis_after_another():
    layer, x = WholeBoardFilter((20, 21), 1), np.zeros((1, 20, 21, 1), np.float32)
    x[0, 3, 4] = 1
    down, across = np.split(np.asarray(layer.weight)[:, 0], [39])
    wanted = np.outer((down * _reach((20,)))[16:36], (across * _reach((21,)))[16:37])
    found = jit(lambda layer: layer(x.reshape(1, -1, 1)))(layer)
    np.testing.assert_allclose(found.reshape(20, 21), wanted, atol=1e-6)


@pytest.mark.parametrize("game", ["variants.LoudNim", "variants.CountedNim"])
def test_nim_is_learned_from_numbers_in_the_hundreds_and_thousands(cli, game):
    flags = ["--num-iterations", 3, "--eval-interval", 0, "--agent-args", "width=32,depth=1"]
    out = cli("train", "--game", game, *flags, "--save-path", "run").success()
    assert "Found in 1,024 random games" in out and "Play against it" in out
    policy, env = paxzero.load_policy("run", game=game), paxzero.open_model("run", game=game).env
    for stones in (n for n in range(1, 16) if n % 4):
        assert policy(None, env.replace(stones=np.array(stones)), None) + 1 == stones % 4


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--game-args", "reward=0"], "no better than chance. Nearly every game was drawn"),
        (["--game-args", "stones=500", "--eval-interval", 0], "No game was played to its end"),
    ],
)
def test_a_run_that_has_not_learned_says_so(cli, flags, cause):
    command = ["train", "--game", "variants.LoudNim", "--agent", "agents.mlp.ResidualMLP", *SMALL]
    for _ in range(2):  # also when there is nothing left to do
        out = cli(*command, *flags, "--num-iterations", 2).success()
        assert cause in out and "Play against it" not in out


def test_a_run_resumes_bit_for_bit_and_its_structure_travels_with_its_weights(
    cli, monkeypatch, tmp_path
):
    sizes = ",".join(f"{name}={size}" for name, size in TINY.items())
    train = ["train", "--game", BREAKTHROUGH, "--agent-args", sizes, *SMALL, "--eval-interval", 0]
    cli(*train, "--num-iterations", 2, "--save-path", "whole").success()
    shutil.copytree("whole", "parts")
    (tmp_path / "parts/model_iteration_2.pkl").unlink()
    for module in ("runs.start", "storage.blueprint"):
        monkeypatch.setattr(f"paxzero.{module}.study_game", None)
    assert (
        "whole training state" in cli("train", "--game", BREAKTHROUGH, "--save-path", "parts").out
    )
    whole, parts = (tmp_path / name / "model_iteration_2.pkl" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes() and len(read_metrics(parts.parent)) == 2
    assert (
        json.loads(pickle.loads(whole.read_bytes())["structure"].tobytes())["format_version"] == 1
    )

    model = paxzero.open_model("whole", game=BREAKTHROUGH)
    for name in ("orbax", "m.safetensors"):
        cli("export", "whole", name, "--game", BREAKTHROUGH).success()
        assert_same_arrays(paxzero.open_model(name, game=BREAKTHROUGH).agent, model.agent)
    save_model(model.agent, "bare", 1)
    assert_same_arrays(
        paxzero.open_model("bare", game=BREAKTHROUGH, agent_args=TINY).agent, model.agent
    )
    assert_same_arrays(load_model(BREAKTHROUGH, DEFAULT_AGENT, "whole", 2), model.agent)
    refusal = cli("analyze", "bare", "--game", HEX, "--agent-args", sizes).refusal()
    assert "observation of shape (6, 6), but Hex has an observation of shape (7, 7)" in refusal


def test_load_policy_knows_the_seat_from_the_game_alone():
    blueprint, env, agent = opinionated(BREAKTHROUGH)
    model = paxzero.storage.models.Model(blueprint, env, agent, "untrained", None)
    policy, moves = paxzero.load_policy(model), []
    for _ in range(8):
        moves.append(policy(None, play_out(env, moves)[0], None))
        assert moves[-1] == paxzero.analyze(model, moves[:-1], num_simulations=0).action
