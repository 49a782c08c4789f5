"""Learning from recorded games."""

import json
from pathlib import Path

import paxzero
from helpers import CONNECT_TWO, QUICK
from paxzero.models.building import checked_game
from paxzero.notation.records import read_records
from paxzero.training.imitation import lessons_from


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
