"""Insights where the truth is known."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

import paxzero
from helpers import CONNECT_TWO, NIM, ROOT, TIC_TAC_TOE, save_stand_in, stand_in
from paxzero.cli.game_progress import GameProgress
from paxzero.experiments.first_moves import study_first_moves
from phone import faults_on_a_phone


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


MARKET = {"players": 3, "dragon": 8, "trophy": True}
QUICKLY = ("--num-simulations", 1)


@pytest.fixture
def market(cli):
    shutil.copy(ROOT / "tests/card_games.py", ".")
    return save_stand_in("market.pkl", "card_games.Market", **MARKET)


@pytest.mark.slow
def test_the_planted_card_is_named_in_json_and_on_a_phone(cli, market, browser):
    result = cli("insights", market, *QUICKLY, "--json", "--out", "a.html")
    found = json.loads(result.success())
    best, *others = found["moves"]
    assert best["move"] == "buy dragon" and 0 < best["low"] < best["score"] < best["high"] <= 1
    assert best["too_strong"] and not any(move["too_strong"] for move in others)
    assert 0 < found["lead"]["decided"]["mean"] <= 1 and not found["interrupted"]
    assert "Self-play at 1 simulation: 128 games\n" in result.err and "\r" not in result.err
    assert faults_on_a_phone(browser, "a.html", apart_from="#board") == []
    assert "buy dragon (too strong)" in browser.find_element("tag name", "body").text


@pytest.mark.parametrize(
    ("task", "after", "num_games"), [("Self-play", 130, 130), ("Replays", 0, 200)]
)
def test_an_interrupt_keeps_what_was_played(cli, market, monkeypatch, task, after, num_games):
    advance = GameProgress.advance

    def interrupt(progress, count=0):
        if progress._task.startswith(task) and progress._done + count >= after:
            os.kill(os.getpid(), signal.SIGINT)
        advance(progress, count)

    monkeypatch.setattr(GameProgress, "advance", interrupt)
    flags = ["--num-games", 200, "--out", "a.html", "--save-games", "games", "--json"]
    result = cli("insights", market, *QUICKLY, *flags)
    found = json.loads(result.out)
    assert result.status == 130 and found["interrupted"] and found["games"] == num_games
    assert len(paxzero.read_games("games", "card_games.Market", MARKET)) == num_games
    assert all(move["score"] is None and move["chances"] > 0 for move in found["moves"])
    assert len(found["moves"]) == 11 and "It was interrupted" in Path("a.html").read_text()


def test_recorded_games_take_the_place_of_the_agent_s(cli, reference_run):
    Path("games.txt").write_text("1 0 2\n1 2 0\n0 1 3 2\n1 0\n1 1\n")
    result = cli("insights", reference_run, *QUICKLY, "--records", "games.txt", "--json")
    found = json.loads(result.success())
    assert (found["games"], found["seats"][0]["score"]) == (3, pytest.approx(2 / 3))
    assert {move["move"]: move["taken"] for move in found["moves"]}["1"] == 3 / 4
    assert "line 5" in result.err and "leave out 1 game with no result" in found["warnings"][0]
    words = cli("insights", reference_run, *QUICKLY, "--records", "games.txt").success()
    assert "3 recorded games" in words and "skill matter" not in words

    Path("games.txt").write_text("1 0\n")
    assert (
        "only 1 game without" in cli("insights", reference_run, "--records", "games.txt").refusal()
    )
