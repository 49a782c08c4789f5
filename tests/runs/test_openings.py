"""Self-play from a file of starting positions."""

import functools
from pathlib import Path

import jax
import numpy as np
import pytest

import paxzero
from helpers import SMALL, stand_in
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.positions import observe
from paxzero.runs.from_openings import read_openings
from paxzero.storage.run_folder import RunFolder
from paxzero.training import self_play
from reading import TIC_TAC_TOE

TINY = [*SMALL, "--agent", "agents.mlp.ResidualMLP", "--agent-args", "width=16,depth=1"]
TINY += ["--skip-check", "--eval-interval", 0, "--save-path", "run"]


@pytest.mark.parametrize(
    ("game", "line"),
    [
        (TIC_TAC_TOE, "XOX/XOO/OX- X"),
        pytest.param("games.go.Go5x5", "C3 B2", marks=pytest.mark.slow),
    ],
)
def test_seven_games_in_eight_begin_in_an_opening(tmp_path, game, line):
    (tmp_path / "a.txt").write_text(line)
    model = stand_in(game)
    settings = TrainSettings(
        game=game, openings=str(tmp_path / "a.txt"), moves_per_round=3, num_simulations=2
    )
    (opening,) = observe(given := read_openings(settings, model.env, lambda _: None))
    games, key = self_play.new_games(model.env, 16), np.uint32([1, 2])
    (start, *_), openings = observe(games.positions), jax.tree.map(lambda a: a.repeat(16, 0), given)
    play = jit(functools.partial(self_play.play_round, settings, model.env))
    games, moves, _ = play(model.agent, games, key, None, openings)
    is_usual = np.arange(16) % 8 == 7
    assert (moves.observation[0][is_usual] == start).all()
    # That board has one move left, so every move is a new game's.
    count = 3 if game == TIC_TAC_TOE else 1
    assert (moves.observation[:count, ~is_usual] == opening).all() and (opening != start).any()
    assert ((games.lines.current >= 0).sum(1) == 3 * is_usual).all()


def test_plain_rules_train_from_boards_and_resume_with_others(cli):
    flags = ["--game", "pile.PileWithBoards", "--game-args", "players=3", *TINY]
    Path("a.txt").write_text("40:1\n41:2\n")
    out = cli("train", *flags, "--openings", "a.txt", "--num-iterations", 1).success()
    assert "begins from 2 positions" in out
    assert (
        "cannot"
        in cli("train", *flags, "--openings", "b.txt", "--num-iterations", 2).refusal().lower()
    )
    Path("a.txt").write_text("1:0\n")
    cli("train", *flags, "--num-iterations", 2).success()
    first, second = RunFolder("run").read_metrics()
    # A pile of one stone is a game of one move.
    assert second["games"] - first["games"] > 0.8 * (second["positions"] - first["positions"])
    assert paxzero.analyze("run", "1:0", num_simulations=4, game="pile.PileWithBoards").move == "1"
