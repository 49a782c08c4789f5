"""Learning from recorded games."""

import json
from pathlib import Path

import paxzero
from games.go import Go5x5
from helpers import CONNECT_TWO, QUICK
from paxzero.boards.records import read_records


def test_records_are_learned_first_and_bad_ones_are_named(cli):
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


def test_a_resigned_game_of_go_has_its_winner(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[5]RE[W+R];B[aa];W[cc])")
    (game,) = read_records(tmp_path, Go5x5())
    assert len(game.history) == 3 and game.totals == (-1, 1)


def test_a_stated_winner_overrules_the_count_on_the_board(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[5]KM[0.5]RE[B+3.5];B[cc];W[aa];B[];W[])")
    (game,) = read_records(tmp_path, Go5x5())
    assert game.history[-1].totals == (-1, 1) and game.totals == (1, -1)
