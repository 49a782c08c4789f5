"""Short runs that fail if learning breaks for a kind of game."""

import pytest

from helpers import read_metrics

SHORT = [
    *("--num-games", 128, "--moves-per-round", 8, "--rounds-per-iteration", 12),
    *("--num-simulations", 4, "--batch-size", 256, "--replay-size", 8192, "--num-iterations", 2),
]
RESNET = ["--agent", "agents.resnet.ResNet", "--agent-args", "channels=8,num_blocks=1"]


@pytest.mark.parametrize(
    ("game", "flags", "least_score"),
    [
        pytest.param(
            "games.gomoku.GomokuGame",
            ["--game-args", "num_rows=7,num_cols=7"],
            0.9,
            marks=pytest.mark.slow,
        ),
        pytest.param("games.hex.HexGame", ["--game-args", "size=5"], 0.9, marks=pytest.mark.slow),
        ("variants.Converts", [], 0.65),
        pytest.param(
            "variants.Converts",
            ["--agent-args", "gated=true,tower_only=true"],
            0.65,
            marks=pytest.mark.slow,
        ),
        pytest.param("games.kalah.KalahGame", [], 0.75, marks=pytest.mark.slow),
        pytest.param(
            "games.go.GoGame",
            ["--game-args", "size=4,komi=0.5", *RESNET],
            0.65,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_short_run_beats_random_moves(cli, tmp_path, game, flags, least_score):
    cli("train", "--game", game, *SHORT, *flags, "--skip-check", "--save-path", "run").success()
    first, *_, last = read_metrics(tmp_path / "run")
    assert last["score_vs_random"] >= least_score
    if game.startswith(("games.go.", "variants.")):  # it also learns who will own each cell
        assert last["cell_loss"] < first["cell_loss"] < 0.7
