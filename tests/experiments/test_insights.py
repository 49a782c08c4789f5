"""Insights where the truth is known."""

import json
from pathlib import Path

import paxzero
from helpers import CONNECT_TWO, NIM, TIC_TAC_TOE, save_stand_in, stand_in
from paxzero.experiments.first_moves import study_first_moves


def test_tic_tac_toe_is_a_proven_draw_with_three_first_moves():
    moves, proven = study_first_moves(stand_in(TIC_TAC_TOE))
    assert proven == "draw" and sorted(1 + len(move.same_as) for move in moves) == [1, 4, 4]
    assert all(move.proven and abs(move.value) < 0.01 for move in moves)


def test_small_hex_is_won_on_the_short_diagonal_and_the_middle_row():
    moves, proven = study_first_moves(stand_in("games.hex.HexGame", size=3))
    winning = {name for move in moves if move.value > 0 for name in (move.move, *move.same_as)}
    assert proven == "win" and winning == {"c1", "a2", "b2", "c2", "a3"}


def test_the_answers_come_as_json_words_a_page_and_games(cli, reference_run):
    flags = ["--num-games", 16, "--num-simulations", 32]
    out = cli(
        "insights", reference_run, *flags, "--json", "--out", "a.html", "--save-games", "games"
    )
    found = json.loads(out.success())
    first, second = found["seats"]
    assert (
        first["low"] < first["score"] == first["high"] == 1
        and second["score"] == found["draws"] == 0
    )
    assert found["proven"] == "win" and found["length"]["mean"] == 3
    assert [(move["move"], move["value"]) for move in found["openings"]] == [("1", 1), ("0", 0)]
    assert "the first player is ahead" in Path("a.html").read_text() and "//" not in Path(
        "a.html"
    ).read_text().replace("// ", "").replace("http://www.w3.org", "")
    assert len(paxzero.load_position("games/1-game-0016.json").moves) == 3

    Path("heap.py").write_text(NIM.replace("jnp.array(15)", "jnp.array(4)"))
    out = cli("insights", reference_run, save_stand_in("heap.pkl", "heap.Nim"), *flags).success()
    assert "best balanced" in out and "loss" in out and CONNECT_TWO not in out
