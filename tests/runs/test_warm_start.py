import jax
import numpy as np
import pytest

import paxzero
from helpers import CONNECT_FOUR, CONNECT_TWO, MLP, QUICK, SMALL, TIC_TAC_TOE
from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs.warm_start import warm_start
from paxzero.storage.model_files import StoredModel
from paxzero.storage.records import ExportRecord
from paxzero.storage.trees import named_leaves

RESNET, HEX = "agents.resnet.ResNet", "games.hex.HexGame"
FOUR_NET = "agents.connect_four_net.ConnectFourNet"
SMALL_MLP, SMALL_RESNET = {"width": 8, "depth": 1}, {"channels": 4, "num_blocks": 1}
outputs = jit(lambda agent, boards: agent(boards, batched=True))


def grown(game, agent, agent_args, changes, game_args=None):
    """A network whose every weight matters, the one grown from it, and the report."""
    blueprint, _, small = build(game, game_args or {}, agent, agent_args)
    generator = np.random.default_rng(0)
    small = small.update_parameters(
        jax.tree.map(
            lambda w: np.array(w) + generator.normal(0, 0.1, w.shape).astype("f"),
            small.parameters(),
        )
    )
    record = ExportRecord(**blueprint.model_dump(), iteration=1)
    stored = StoredModel(named_leaves(small), record, "old", 1)
    (_, env, large), report = warm_start(TrainSettings(**changes), stored)
    boards = generator.integers(-1, 2, (32, *jax.eval_shape(env.observation).shape), np.int8)
    return small, large, boards, "\n".join(report)


@pytest.mark.parametrize(
    ("game", "agent", "before", "after"),
    [
        (TIC_TAC_TOE, MLP, SMALL_MLP, {"width": 13, "depth": 3}),
        (CONNECT_FOUR, FOUR_NET, SMALL_MLP, {"width": 13, "depth": 3}),
        (HEX, "agents.hex_net.HexNet", SMALL_MLP, {"width": 13, "depth": 3}),
        (HEX, RESNET, SMALL_RESNET, {"channels": 7, "num_blocks": 2}),
        (CONNECT_FOUR, RESNET, SMALL_RESNET, {"channels": 7, "num_blocks": 2}),
    ],
)
def test_a_larger_network_computes_the_same_and_its_new_parts_learn(game, agent, before, after):
    small, large, boards, report = grown(game, agent, before, {"agent_args": after})
    for ours, theirs in zip(outputs(large, boards), outputs(small, boards), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5)
    assert "adapted: none" not in report and "New: none" not in report

    def loss(network):
        logits, values = network(boards, batched=True)
        return ((logits - 1) ** 2).mean() + ((values - 1) ** 2).mean()

    step = jit(
        lambda network: jax.tree.map(lambda w, g: w - 0.01 * g, network, jax.grad(loss)(network))
    )
    first, later = named_leaves(large), named_leaves(step(step(large)))
    for name, weight in first.items():
        if weight.ndim > 1 and weight.shape[-1] > 2:
            moved = np.any(weight != later[name], axis=tuple(range(weight.ndim - 1)))
            assert moved[-3:].any() and moved.mean() > 0.5, name  # a ReLU may start out silent


def test_a_convolutional_network_moves_to_a_larger_board_whole():
    changes = {"game_args": {"size": 7}}
    small, large, boards, report = grown(HEX, RESNET, SMALL_RESNET, changes, {"size": 5})
    assert "adapted: none" in report and "New: none" in report
    # Without the board's mean, the corner cell sees too few cells far to reach the other edges.
    small, large = (
        net.replace(
            blocks=[block.replace(of_board=block.of_board.silent()) for block in net.blocks]
        )
        for net in (small, large)
    )
    on_five, on_seven = outputs(small, boards[:, :5, :5])[0], outputs(large, boards)[0]
    assert on_seven.shape == (32, 49)
    np.testing.assert_allclose(on_five[:, 0], on_seven[:, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agent_args": {"width": 4}}, "not narrower"),
        ({"agent_args": {"depth": 0}}, "not shallower"),
        ({"agent": RESNET}, f"its network is {MLP}"),
        ({"game": TIC_TAC_TOE}, "Only agents.resnet.ResNet can move to another board"),
    ],
)
def test_what_cannot_fit_is_refused(changes, cause):
    with pytest.raises(UserError, match=cause):
        grown(CONNECT_TWO, MLP, SMALL_MLP, changes)


def test_another_board_with_as_many_cells_is_refused():
    wide, square = {"num_rows": 4, "num_cols": 9}, {"num_rows": 6, "num_cols": 6}
    with pytest.raises(UserError, match=r"shape \(4, 9\), not \(6, 6\)"):
        grown("games.gomoku.GomokuGame", MLP, SMALL_MLP, {"game_args": square}, wide)


def test_a_user_s_network_is_copied_if_its_shapes_stay():
    with pytest.raises(UserError, match="name it with --agent"):
        grown(CONNECT_TWO, "toys.BatchNormAgent", {}, {})
    assert (
        "New: none"
        in grown(CONNECT_TWO, "toys.BatchNormAgent", {}, {"agent": "toys.BatchNormAgent"})[3]
    )
    with pytest.raises(UserError, match="only the built-in networks can be widened"):
        grown(
            CONNECT_TWO,
            "toys.BatchNormAgent",
            {},
            {"agent": "toys.BatchNormAgent", "game": TIC_TAC_TOE},
        )


def test_the_command_begins_a_new_run_and_then_resumes_it(cli, run):
    command = ["train", *SMALL, "--init-from", "run", "--learning-rate", 1e-30, "--num-iterations"]
    out = cli(*command, 1).success()
    assert "Copied: 6 arrays" in out and "iteration   1" in out
    old, new = (paxzero.open_model(path).agent for path in (run, "runs/Connect2Game"))
    np.testing.assert_allclose(new.head.weight, old.head.weight)
    assert "whole training state" in cli(*command, 2).success()
    assert (
        "new --save-path" in cli("train", *QUICK, "--init-from", run, "--save-path", run).refusal()
    )


def test_a_bare_pickle_can_be_widened():
    small = build(CONNECT_TWO, {}, None, {})[2]
    given = TrainSettings(game=CONNECT_TWO, agent_args={"width": 130})
    (_, _, large), _ = warm_start(given, StoredModel(named_leaves(small), None, "old", 1))
    np.testing.assert_array_equal(large.stem.weight[:, :128], small.stem.weight)
