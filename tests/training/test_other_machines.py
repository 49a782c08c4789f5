"""What is assumed of launchers, GPUs, containers and Windows, with stand-ins for each."""

import subprocess
import sys
from types import SimpleNamespace

import jax
import pytest

from helpers import CONNECT_FOUR, stand_in
from paxzero.analysis import analyst
from paxzero.arena.gtp_engine import GtpEngine
from paxzero.backend import memory_limit
from paxzero.backend.compiler import bfloat16_is_faster
from paxzero.backend.launchers import place_from_launcher
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs.defaults import resolve_settings
from paxzero.runs.recipe import measure_shape
from paxzero.runs.workers import tells_of_lost_contact
from paxzero.training.optimizer import init_optimizer
from paxzero.training.replay import position_bytes

SLURM = {"SLURM_NTASKS": "4", "SLURM_PROCID": "3", "SLURM_LOCALID": "1", "SLURM_JOB_ID": "7"}
SLURM |= {"SLURM_STEP_NODELIST": "gpu[07-08]-ib,other", "SLURM_STEP_NUM_NODES": "2"}
OPEN_MPI_5 = {f"OMPI_COMM_WORLD_{n}": "2" for n in ("SIZE", "LOCAL_SIZE")}
OPEN_MPI_5 |= {f"OMPI_COMM_WORLD_{n}": "1" for n in ("RANK", "LOCAL_RANK")}


@pytest.mark.parametrize(
    ("cluster", "variables", "host", "place"),
    [
        ("slurm", SLURM, "gpu07-ib", (4, 3, [1])),
        ("slurm", SLURM | {"SLURM_GPUS_PER_TASK": "1"}, "gpu07-ib", (4, 3, None)),
        ("mpi", OPEN_MPI_5, "127.0.0.1", (2, 1, [1])),
    ],
)
def test_a_launcher_gives_each_process_its_place(cluster, variables, host, place):
    found = place_from_launcher(TrainSettings(cluster=cluster), variables)
    assert found.coordinator.partition(":")[0] == host and found[1:] == place


def test_open_mpi_5_across_hosts_needs_the_coordinator():
    variables = OPEN_MPI_5 | {"OMPI_COMM_WORLD_SIZE": "4"}
    with pytest.raises(UserError, match="Add --coordinator"):
        place_from_launcher(TrainSettings(cluster="mpi"), variables)
    given = TrainSettings(cluster="mpi", coordinator="head:7000")
    assert place_from_launcher(given, variables).coordinator == "head:7000"


@pytest.mark.parametrize(("num_gpus", "num_games"), [(1, 32 * 64), (8, 8 * 4 * 64)])
def test_a_gpu_s_replay_buffer_holds_whole_games_within_its_cap(monkeypatch, num_gpus, num_games):
    blueprint, env, agent, *_ = stand_in("games.go.Go9x9")
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(jax, "device_count", lambda: num_gpus)
    settings = resolve_settings(TrainSettings(), {}, blueprint, env, agent)
    assert settings.num_games == num_games
    assert settings.replay_size // num_games > measure_shape(env, agent).length
    assert settings.replay_size * position_bytes(settings, env, agent) <= 2**30


def test_go_s_network_for_a_gpu_has_every_matrix_rotated_by_the_optimiser(monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    blueprint, env, agent = build("games.go.Go9x9", {}, None, {})
    settings = resolve_settings(TrainSettings(), {}, blueprint, env, agent)
    assert (settings.agent, settings.value_loss) == ("agents.resnet.ResNet", "cross_entropy")
    large = [
        moments
        for moments in init_optimizer(TrainSettings(), agent).moments
        if moments.mean.size > 10_000
    ]
    assert len(large) == 16 and all(basis is not None for each in large for basis in each.bases)


def test_a_gpu_keeps_a_small_buffer_for_short_games_and_saves_less_often(monkeypatch):
    blueprint, env, agent, *_ = stand_in(CONNECT_FOUR)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")

    def resolved(**flags):
        return resolve_settings(TrainSettings(**flags), {}, blueprint, env, agent)

    timed, rounds = resolved(minutes=1), resolved().rounds_per_iteration
    assert timed.replay_size == 128 * 2**20 // position_bytes(timed, env, agent)
    assert timed.rounds_per_iteration == 8 * rounds
    for flags in ({"num_iterations": 5}, {"gate": 0.55}, {"opponent": "past"}):
        assert resolved(minutes=1, **flags).rounds_per_iteration == rounds
    # The games and the buffer each follow the other's flag, so that 8 rounds of 16 moves fit.
    assert resolved(replay_size=2**17).num_games == 2**17 // 128
    assert resolved(num_games=2**14).replay_size == 2**14 * 128
    assert resolved(num_games=2**14, moves_per_round=32).replay_size == 2**14 * 256
    assert [resolved(num_games=n).batch_size for n in (64, 512, 8192)] == [1024, 2048, 8192]
    own = env.default_settings() | {"gate": 0.55}
    monkeypatch.setattr(type(env), "default_settings", lambda _: own)
    assert resolved(minutes=1).rounds_per_iteration == rounds


@pytest.mark.parametrize(("capability", "is_faster"), [("7.5", False), ("9.0", True)])
def test_bfloat16_only_on_cards_that_have_it(monkeypatch, capability, is_faster):
    card = SimpleNamespace(compute_capability=capability)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(jax, "local_devices", lambda: [card])
    assert bfloat16_is_faster.__wrapped__() == is_faster


def test_not_every_nccl_error_is_a_dead_peer():
    assert tells_of_lost_contact("NCCL operation failed: remote process exited")
    assert not tells_of_lost_contact("NCCL operation failed: invalid usage. Duplicate GPU detected")


def test_a_container_s_limit_counts(monkeypatch, tmp_path):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/memory.max").write_text("1500000000\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "own").write_text("0::/job/step\n")
    monkeypatch.setattr(memory_limit, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory_limit, "_OWN_CGROUP", tmp_path / "own")
    assert memory_limit.memory_limit.__wrapped__() == 1_500_000_000


def test_a_search_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(analyst, "memory_limit", lambda: 6 * 10**9)
    with pytest.raises(UserError, match="There is memory for"):
        analyst.Analyst(stand_in("games.go.Go9x9"), 1_000_000)


def test_windows_gets_an_engine_s_path_with_its_backslashes(monkeypatch):
    def refuse(command, **_):
        raise OSError(2, f"got {command}")

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(subprocess, "Popen", refuse)
    with pytest.raises(UserError, match=r"got C:\\gnugo\\gnugo.exe --mode gtp"):
        GtpEngine(r"C:\gnugo\gnugo.exe --mode gtp", 1)
