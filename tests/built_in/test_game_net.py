"""The default network and its inputs."""

import numpy as np
import pytest

import paxzero
from agents._line_planes import line_inputs
from agents._structured_inputs import _of_the_board, network_inputs
from agents._tower import GatedBlock, WholeBoardFilter, _reach
from agents.game_net import GameNet
from game_nets import (
    BREAKTHROUGH,
    HEX,
    ROW,
    answer,
    answer_alone,
    examples_of,
    opinionated,
    some_positions,
    with_board,
)
from helpers import ROOT, play_out
from paxzero import kit
from paxzero.backend.compiler import jit
from paxzero.game.networks import Context
from paxzero.game.positions import observe
from paxzero.study.structure import Board, Lines, Plane, parse_structure
from paxzero.training.symmetry import make_augment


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
    flat, for_the_tower = _of_the_board(with_board(board), board.to_marks(values), values)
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
    """Releases before 0.3.0 scored a step by an output of its own."""
    model = paxzero.open_model(ROOT / "tests/fixtures/game_net_breakthrough_v1.safetensors")
    env, whole = model.env, model.agent.eval()
    structure = parse_structure(whole.structure_json)
    met = [action for action in range(108) if 0 <= action // 3 % 6 + action % 3 - 1 < 6]
    few = GameNet(
        (6, 6), 108, structure.model_copy(update={"met_actions": met}), **model.blueprint.agent_args
    ).eval()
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


def test_a_gated_block_s_output_grows_no_faster_than_its_input():
    block, x = GatedBlock((3, 3), 4, 1), np.random.default_rng(0).normal(size=(4, 9, 16))
    large, larger = (np.abs(jit(lambda x: block(x, None))(size * x)).mean() for size in (1e3, 1e4))
    assert larger / large == pytest.approx(10, rel=0.05)


def test_with_tower_only_the_value_rests_on_the_tower_alone():
    _, env, agent = opinionated("variants.Converts", gated=True, tower_only=True)
    given = examples_of(agent, some_positions(env, 3))
    deaf = agent.replace(of_tower=agent.of_tower.silent())
    assert np.ptp(answer(deaf, given)[1]) < 1e-6 < 1e-3 < np.ptp(answer(agent, given)[1])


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


def test_load_policy_knows_the_seat_from_the_game_alone():
    blueprint, env, agent = opinionated(BREAKTHROUGH)
    model = paxzero.models.loading.Model(blueprint, env, agent, "untrained", None)
    policy, moves = paxzero.load_policy(model), []
    for _ in range(8):
        moves.append(policy(None, play_out(env, moves)[0], None))
        assert moves[-1] == paxzero.analyze(model, moves[:-1], num_simulations=0).action
