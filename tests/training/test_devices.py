"""Forced CPU devices, and two real processes over loopback."""

import re
import signal
import socket
from contextlib import ExitStack, contextmanager

import jax
import numpy as np
import pytest

from agents._layers import ColumnDense, Conv3x3, Dense, with_rough_products
from benchmarks.small_games import count_mistakes
from helpers import CONNECT_FOUR, QUICK, ROOT, TIC_TAC_TOE, read_metrics, run_python, start_python
from paxzero.backend.compiler import bfloat16_is_faster, jit
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs.defaults import resolve_settings
from paxzero.storage.run_folder import RunFolder


@pytest.mark.slow
def test_a_run_moves_to_three_devices_and_back_with_all_its_state(cli, run, tmp_path):
    resume = ["train", "--save-path", "run", "--num-iterations"]
    status, output = run_python(
        ROOT / "tests/on_three_devices.py",
        *resume,
        5,
        cwd=tmp_path,
        JAX_NUM_CPU_DEVICES="3",
        JAX_PLATFORMS="cpu",
    )
    assert status == 0 and "3 x cpu" in output and "--num-games changes from 8 to 9" in output, (
        output
    )
    before, after = (RunFolder(run).read_state(n).arrays for n in (4, 5))
    assert after["optimizer/num_steps"] > before["optimizer/num_steps"] + 3
    # Two rounds have replaced 8 of the 10 rows. The other two are the newest from before.
    kept, old = after["replay/moves/policy"][8:, :8], before["replay/moves/policy"]
    np.testing.assert_array_equal(kept, old[6:8])
    boards = after["replay/moves/observation"][4:8]
    assert len({boards[:, 3 * device : 3 * device + 3].tobytes() for device in range(3)}) == 3
    out = cli(*resume, 6).success()
    assert "whole training state" in out and "do not fit" not in out


def test_defaults_grow_with_the_devices_and_flags_do_not(monkeypatch):
    blueprint, env, agent = build(CONNECT_FOUR, {}, None, {})
    monkeypatch.setattr(jax, "device_count", lambda: 2)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    settings = resolve_settings(TrainSettings(batch_size=99), {}, blueprint, env, agent)
    assert (settings.num_games, settings.batch_size) == (2 * 32 * 256, 100)


@pytest.mark.parametrize(
    "agent",
    [
        None,
        "agents.game_net.GameNet",
        "agents.mlp.ResidualMLP",
        "agents.resnet.ResNet",
        "agents.gomoku_net.GomokuNet",
    ],
)
def test_bfloat16_gives_nearly_the_same_loss_and_gradients(agent):
    game = "games.gomoku.GomokuGame" if "gomoku" in str(agent) else CONNECT_FOUR
    network = build(game, {"num_rows": 6, "num_cols": 7}, agent, {})[2]
    boards = np.random.default_rng(0).integers(-1, 2, (8, 6, 7), np.int8)

    def loss(network):
        logits, values = network(boards, True)
        return ((logits - 1) ** 2).mean() + ((values - 1) ** 2).mean()

    def gradients(weights, convert):
        return jax.value_and_grad(lambda w: loss(convert(network.update_parameters(w))))(weights)

    both = [lambda network: network, lambda network: network._in_bfloat16()]
    exact, rough = jit(lambda w: [gradients(w, f) for f in both], True)(network.parameters())
    assert exact[0] != rough[0]
    for ours, theirs in zip(jax.tree.leaves(rough), jax.tree.leaves(exact), strict=True):
        assert ours.dtype == np.float32
        assert np.linalg.norm(ours - theirs) <= 0.15 * np.linalg.norm(theirs)


@pytest.mark.skipif(
    jax.default_backend() != "cpu" or not bfloat16_is_faster(), reason="needs such a processor"
)
@pytest.mark.parametrize("kind", [Dense, ColumnDense, Conv3x3])
def test_xla_keeps_a_layer_s_products_in_bfloat16(kind):
    pax.seed_rng_key(0)
    layer, x = with_rough_products(kind(64, 64)), np.ones((64, 4, 4, 64), "f")
    x = x.reshape(-1, 64) if kind is Dense else x

    def with_gradients(layer, x):
        result, pull_back = jax.vjp(lambda layer, x: layer(x), layer, x)
        return pull_back(result)

    text = jit(with_gradients, with_ynnpack=True).lower(layer, x).compile().as_text()
    types = dict(re.findall(r"%(\S+) = (\w+)\[", text))
    factors = re.findall(r"= f32\[\d\d+,\d+\]\S* dot\(%([^,]+),", text)
    assert [types[name] for name in factors] == ["bf16"] * 3


@contextmanager
def two_processes(folder, *flags, only_second=()):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["-m", "paxzero", "train", *flags, "--coordinator", address, "--num-processes", 2]
    with ExitStack() as running:
        processes = []
        for number, own in enumerate([(), only_second]):
            process = start_python(
                *command, *own, "--process-id", number, cwd=folder, JAX_PLATFORMS="cpu"
            )
            running.callback(running.enter_context(process).kill)
            processes.append(process)
        yield processes


def outcome(process):
    output, _ = process.communicate(timeout=200)
    assert "Traceback" not in output and "stack trace" not in output, output
    return process.returncode, output


@pytest.mark.slow
def test_two_processes_learn_tic_tac_toe_through_a_kill_and_a_sigterm(tmp_path):
    flags = ["--game", TIC_TAC_TOE, "--save-path", "run", "--eval-interval", 0]
    flags += ["--num-games", 256, "--batch-size", 512, "--skip-check", "--num-iterations", 10]
    flags += ["--agent", "agents.mlp.ResidualMLP", "--agent-args", "width=64,depth=2"]
    run = RunFolder(tmp_path / "run")
    with two_processes(tmp_path, *flags) as (first, second):
        assert any("iteration   2" in line for line in second.stdout)
        first.kill()
        status, output = outcome(second)
    assert status == 1 and "Another process of this run has died" in output
    assert run.iterations()[-1] >= 2

    with two_processes(tmp_path, *flags) as (first, second):
        assert any("policy loss" in line for line in second.stdout)
        second.send_signal(signal.SIGTERM)
        assert [outcome(process)[0] for process in (first, second)] == [143, 143]

    with two_processes(tmp_path, *flags) as processes:
        (status, output), (other_status, other) = map(outcome, processes)
    assert status == other_status == 0 and "whole training state" in other
    assert "2 x cpu in 2 processes" in output and "weights had drifted apart" not in output
    assert [m["iteration"] for m in read_metrics(run.path)] == list(range(1, 11))
    assert count_mistakes(TIC_TAC_TOE, run.path, 32) == 0
    boards = run.read_state(10).arrays["replay/moves/observation"]
    assert (boards[:, :128] != boards[:, 128:]).any(axis=(2, 3)).mean() > 0.5


def test_processes_with_different_settings_are_refused(tmp_path):
    with two_processes(tmp_path, *QUICK, only_second=["--learning-rate", 0.5]) as processes:
        for status, output in map(outcome, processes):
            assert status == 1 and "differ in --learning-rate: 0.01 and 0.5" in output
    assert list(tmp_path.iterdir()) == []
