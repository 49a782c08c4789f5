"""Learning from recorded games."""

import json
from pathlib import Path

import jax
import numpy as np

import paxzero
from helpers import CONNECT_TWO, QUICK
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build, checked_game
from paxzero.notation.records import read_records
from paxzero.training.imitation import Teacher, _draw_look_ahead, lessons_from


def test_records_are_learned_and_bad_ones_are_named(cli):
    (folder := Path("games/more")).mkdir(parents=True)
    # Nobody would open with 0, and here it wins.
    (folder / "a.CSV").write_bytes(b"\xef\xbb\xbf" + b"0,3,1\r\n" * 300 + b"0,0\r\n0,,1\r\n")
    (folder / "b.json").write_text(json.dumps({"game": CONNECT_TWO, "moves": [0, 3]}))
    (folder / "c.json").write_text("{")
    flags = ["--num-iterations", 1, "--eval-interval", 0]
    out = cli("train", *QUICK, *flags, "--records", "games").success()
    assert "301 recorded games" in out and "Skipped 3" in out
    assert "a.CSV, line 301, move 2" in out and "a.CSV, line 302" in out and "c.json" in out
    found = paxzero.analyze("runs/Connect2Game", num_simulations=0)
    assert found.policy[0] > 0.4 and found.value > 0.5
    assert "recorded" not in cli("train", *QUICK, "--num-iterations", 2).success()
    assert "no game" in cli("train", *QUICK, "--records", "c.txt", "--save-path", "new").refusal()


def test_handicap_stones_are_not_learned_as_moves(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[5]HA[2]AB[aa][ee]RE[W+R];W[cc];B[bb])")
    blueprint, env = checked_game("games.go.Go5x5", {})
    lessons = lessons_from(list(read_records(tmp_path, blueprint, env, "arrays")), None, 0)
    assert lessons.action.tolist() == [12, 6] and lessons.moves_left.tolist() == [2, 1]
    assert lessons.result.tolist() == [[-1, 1]] * 2


def test_a_record_s_targets_are_its_moves_its_result_and_its_last_board(tmp_path):
    # Black owns the whole board. The second game has no result, and the third one of its own.
    games = "RE[B+];B[cc];W[];B[]", ";B[aa];W[bb]", "RE[W+];B[ee];W[];B[]"
    (tmp_path / "a.sgf").write_text("".join(f"(;SZ[5]{game})" for game in games))
    network = "agents.resnet.ResNet", {"channels": 4, "num_blocks": 1}
    blueprint, env, agent = build("games.go.Go5x5", {}, *network)
    lessons = lessons_from(list(read_records(tmp_path, blueprint, env, "arrays")), agent, 25)
    assert np.isnan(lessons.cells).all(1).tolist() == [False] * 3 + [True] * 5
    settings = TrainSettings(td_lambda=1, num_games=64, moves_per_round=1, precision="float32")
    moves = Teacher(settings, env, lessons).draw_round(agent, np.random.default_rng(0))
    moves = jax.tree.map(lambda leaf: leaf[0], moves)
    assert np.isfinite(moves.offset).all() and np.isfinite(moves.cells.offset).all()
    played, is_of_the_first = moves.policy.argmax(1), moves.offset[:, 0] == 1
    assert (
        set(played[is_of_the_first]) == {12, 25} and (moves.offset[played == 24] == [-1, 1]).all()
    )
    owned = np.where(moves.context.seat == 0, 1, -1)[:, None]
    assert (moves.cells.offset == owned)[is_of_the_first].all()
    assert set(moves.context.seat[is_of_the_first]) == {0, 1}


def test_a_value_looks_ahead_as_far_as_a_lambda_return_does():
    ahead = _draw_look_ahead(np.repeat([1, 4], 70_000), 0.5, np.random.default_rng(0))
    assert not ahead[:70_000].any()
    np.testing.assert_allclose(np.bincount(ahead[70_000:]), [0, 40e3, 20e3, 10e3], rtol=0.03)
