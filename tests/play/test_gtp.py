"""GTP against its specification and against GNU Go, and SGF."""

import io
import json
import math
import re
import shlex
import sys
from pathlib import Path

import pytest

import paxzero
from games.go import Go5x5, Go9x9
from helpers import find_gnugo, save_stand_in
from paxzero.analysis.searcher import _programs
from paxzero.arena.gtp_engine import GtpEngine
from paxzero.base.errors import UserError
from paxzero.notation import sgf
from paxzero.notation.history import Ending
from paxzero.notation.referee import Referee
from paxzero.play.gtp.clock import Clock
from paxzero.play.gtp.handicap import fixed_points, most_fixed_stones

needs_gnugo = pytest.mark.skipif(not find_gnugo(), reason="GNU Go is not installed")
GNUGO = "--mode gtp --level 1 --chinese-rules --positional-superko --capture-all-dead"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_stand_in(tmp_path_factory.mktemp("go") / "go.pkl", "games.go.Go5x5")


@pytest.fixture
def gtp(cli, model):
    """The answers to lines of commands."""

    def talk(text, *flags):
        source = io.TextIOWrapper(io.BytesIO(text.replace(", ", "\n").encode()))
        out = cli("gtp", model, "--num-simulations", 16, *flags, typed=source).success()
        assert out.endswith("\n\n")
        return [answer.rstrip(" ") for answer in out.split("\n\n")[:-1]]

    return talk


def stones(picture):
    return ["".join(c for c in line[3:] if c in ".XO") for line in picture.splitlines()[2:7]]


def test_the_protocol_s_form(gtp):
    answers = gtp(
        "# a comment\r\n\r\n \t\r\n7 protocol_version # another\r\nNA\x07ME, 12\tknown_command\t"
        "undo, known_command fly, 3 fly, 4, play b, play green a1, komi lots, boardsize 9,"
        f" boardsize 5, name {'x' * 70000}, list_commands, 9 quit, name"
    )
    assert answers[:-2] == [
        *("=7 2", "= paxzero", "=12 true", "= false", "?3 unknown command", "?4 unknown command"),
        *["? syntax error"] * 3,
        *("? unacceptable size", "=", "? line too long"),
    ]
    required = "protocol_version name version known_command list_commands quit boardsize"
    required += " clear_board komi play genmove undo showboard final_score loadsgf time_settings"
    assert {*required.split(), "time_left"} <= set(answers[-2].split()) and answers[-1] == "=9"


def test_the_version_is_ours_and_passes_for_a_leela_zero_that_lizzie_accepts(gtp):
    (answer,) = gtp("version")
    assert int(answer.split(" ")[1].split(".")[1]) >= 15 and paxzero.__version__ in answer


def test_moves_in_any_order_and_undo(gtp):
    answers = gtp(
        "undo, play W a1, play white B1, play BLACK b1, play b F1, play b PASS, play b a2,"
        " play w pass, play b pass, play b b2, play B c1, showboard, undo, showboard"
    )
    assert answers[:5] == ["? cannot undo", "=", "=", "? illegal move", "? illegal move"]
    assert set(answers[5:11]) == {"="}
    assert stones(answers[11])[3:] == ["XX...", "..X.."]
    assert stones(answers[13])[3:] == ["XX...", "OO..."]


KO = "play b b5, play w c5, play b a4, play w d4, play b b3, play w c3, play b c4"


def test_a_game_goes_on_past_the_rules_cap_and_keeps_its_ko(gtp):
    passes = "play w pass, play b pass, " * 20
    answers = gtp(
        f"{KO}, {passes} play b e1, play w b4, play b c4, {passes * 2} genmove w, showboard"
    )
    assert answers.index("? illegal move") == 49 and answers.count("? illegal move") == 1
    assert stones(answers[-1])[1][:2] == "XO"


def test_komi_decides_the_score_and_whether_to_end_the_game(gtp):
    walls = ", ".join(f"play b c{row}, play w d{row}" for row in range(1, 6))
    answers = gtp(
        f"{walls}, final_score, play w pass, genmove b, undo, komi 4.5, final_score, genmove b",
        *("--num-simulations", 300),
    )[10:]
    assert (answers[0], answers[5]) == ("= W+2.5", "= B+0.5")
    assert answers[2] != "= pass" and answers[6] == "= pass"


def test_a_new_komi_compiles_nothing(gtp):
    gtp("genmove b")
    sizes = [program._cache_size() for program in _programs()]
    assert gtp("komi 3, genmove b, komi -20.5, genmove w")[2] == "="
    assert [program._cache_size() for program in _programs()] == sizes


WALLS = ", ".join(f"play b c{row}, play w d{row}" for row in range(1, 6))
EYES = "play b a2, play b b2, play b a4, play b b4, play w e2, play w e4"


def test_dead_stones_are_listed_and_cleaned_up(gtp):
    position = f"komi 0, {WALLS}, {EYES}, play w a3, play w pass"
    lists = "final_status_list dead, final_status_list alive, final_status_list seki"
    *_, dead, alive, seki, wrong = gtp(f"{position}, {lists}, final_status_list x")
    assert (dead, seki, wrong) == ("= A3", "=", "? syntax error") and len(alive.split()) == 17
    # A pass wins at once, but leaves the dead stone.
    moves = "reg_genmove b, kgs-genmove_cleanup b, final_status_list dead"
    assert gtp(f"{position}, {moves}", "--num-simulations", 200)[-3:] == ["= pass", "= B3", "="]


def test_analysis_streams_until_the_next_command(gtp):
    _, analysis, name = gtp("play b c3, 5 lz-analyze w interval 10, name")
    head, *lines = analysis.splitlines()
    assert (head, name) == ("=5", "= paxzero") and lines
    entry = r"info move (\w+) visits \d+ winrate \d+ prior \d+ lcb \d+ order \d pv \1( \w+)*? ?"
    assert all(re.fullmatch(f"(?:{entry})+", line) for line in lines)


def test_handicaps_and_kgs_s_clocks(gtp):
    answers = gtp(
        "fixed_handicap 2, place_free_handicap 3, place_free_handicap 2, undo, showboard,"
        " kgs-time_settings byoyomi 0 1 3, time_left w 1 3, genmove w, kgs-time_settings none,"
        " kgs-time_settings canadian 1"
    )
    assert answers[0] == "? invalid number of stones" and len(set(answers[1].split())) == 4
    assert answers[2:4] == ["? board not empty", "? cannot undo"]
    assert "".join(stones(answers[4])).count("X") == 3
    assert [answer[0] for answer in answers[5:]] == ["=", "=", "=", "=", "?"]


@needs_gnugo
@pytest.mark.parametrize("size", [7, 8, 9, 12, 13, 19])
def test_fixed_handicaps_are_where_gnu_go_puts_them(size):
    engine = GtpEngine(f"{find_gnugo()} {GNUGO}", 60)
    for count in range(2, most_fixed_stones(size) + 1):
        engine.ask(f"boardsize {size}")
        engine.ask("clear_board")
        places = (divmod(point, size) for point in fixed_points(size, count))
        ours = {f"{Go9x9.LETTERS[column]}{size - row}" for row, column in places}
        assert ours == set(engine.ask(f"fixed_handicap {count}").split())
    with pytest.raises(UserError):
        engine.ask("clear_board") or engine.ask(f"fixed_handicap {count + 1}")
    engine.close()


def test_a_hopeless_game_is_resigned(gtp):
    points = [f"{column}{row}" for column in "abcde" for row in range(1, 6)]
    filled = ", ".join(f"play w {point}" for point in points if point not in ("a1", "e5"))
    moves = f"{filled}, genmove b, genmove b, genmove b"
    assert gtp(moves, "--num-simulations", 100)[-3:] == ["= pass", "= pass", "= resign"]
    assert gtp(moves, "--resign-below", 0)[-1] == "= pass"


@pytest.mark.parametrize("settings", [(60, 0, 0), (10, 5, 5), (0, 1, 1)])
def test_the_clock_never_runs_out_and_uses_its_time(settings):
    clock, (left, period, stones), to_play, used = Clock(*settings), settings, 0, 0
    for move in range(60):
        spent = clock.seconds_for_move(0, moves_ahead=40 - move) + 0.05
        clock.charge(0, spent)
        left, used = left - spent, used + spent
        if left < 0 and not to_play:
            left, to_play = left + period, stones
        assert left > 0
        left, to_play = (period, stones) if to_play == 1 else (left, max(to_play - 1, 0))
    assert used > 40
    assert Clock(5, 1, 0).seconds_for_move(0, 9) == Clock().seconds_for_move(1, 9) == math.inf
    clock.set_left(1, 3, 2)
    assert 1 < clock.seconds_for_move(1, 40) < 1.5


RECORD = (
    "A title\r\n(;GM[1]FF[4]SZ[5]KM[7,5]HA[2]AB[aa:ba]C[caf\xe9 \\] ;B[ee\\]]\r\n;W[cc]"
    "(;B[db];B[tt];W[];W[ae])(;B[ee]))\r\n(;SZ[9])"
)


def test_sgf_is_loaded_up_to_a_move_and_analysed_move_by_move(gtp, cli, model):
    Path("game.SGF").write_bytes(RECORD.encode("latin-1"))
    Path("bad.sgf").write_text("(;SZ[5];B[aa];W[aa])")
    answers = gtp(
        "loadsgf game.SGF, loadsgf bad.sgf, showboard, loadsgf game.SGF 2, showboard, undo, undo,"
        " clear_board, set_free_handicap a1 B2, undo, showboard, time_left b 1 1, genmove w"
    )
    assert answers[:2] == ["=", "? cannot load file"]
    assert stones(answers[2]) == ["XX...", "...X.", "..O..", ".....", "O...."]
    assert answers[3] == "=" and stones(answers[4])[1:3] == [".....", "..O.."]
    assert answers[5:10] == ["=", "? cannot undo", "=", "=", "? cannot undo"]
    assert stones(answers[10])[3:] == [".X...", "X...."] and answers[12].startswith("= ")

    out = cli("analyze", model, "--positions", "game.SGF", "--num-simulations", 0, "--json")
    policies = [json.loads(line)["policy"] for line in out.success().splitlines()]
    assert [sum(share > 0 for share in policy) for policy in policies] == [24, 23, 22, 22, 22, 21]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("(;SZ[9];B[aa])", "its board is 9x9, but the game's is 5x5"),
        ("(;GM[11]SZ[5])", "another game than Go"),
        ("(;SZ[5];B[aa];AW[bb])", "in mid-game"),
        ("(;SZ[5];B[af])", "move 1 is off the board"),
        ("(;SZ[5];B[aa];W[aa])", "move 2: 'A5' is not legal"),
        ("(;SZ[5];B[aa]", "damaged"),
        ("(;SZ[5]HA[2];W[cc])", "handicap of 2, but does not say where"),
        ("(;SZ[5]HA[2];B[bb];W[cc])", "handicap of 2, but does not say where"),
        ("(;SZ[5]CA[ISO-8859-1];B[aa]C[可能];W[bb])", "--encoding"),
        ("(;SZ[5]KM[350])", "KM[350], is unclear"),
        ("(;SZ[5];B[aa]C[可能];W[bb])", "--encoding"),
        ("(;SZ[5]PB[ゾ]PW[評];B[aa])", "--encoding"),
        ("(;" * 5000, "damaged"),
        ("(;C[" + "x" * 300_000 + "])", "limit of 256 KiB"),
    ],
    ids=range(14),
)
def test_a_record_that_cannot_be_followed_is_refused(cli, model, record, cause):
    Path("game.sgf").write_text(record, "shift_jis")
    assert cause in cli("analyze", model, "--positions", "game.sgf").refusal()


@pytest.mark.parametrize(
    ("record", "komi"),
    [
        ("(;SZ[5]KM[750]AP[SGFC:2.0];B[aa]C[可能];W[bb])", 7.5),
        ("(;SZ[5]KM[550]RU[Japanese]AP[foxwq];B[aa];W[bb])", 5.5),
        ("(;SZ[5]KM[375]AP[foxwq];B[aa];W[bb])", 7.5),
        ("My game (a win)\n(\n;SZ[5]KM[3.25];B[aa]\n(;W[bb])\n(;W[cc];B[dd]))", 6.5),
        ("(;SZ[5]KM[6.5目];B[aa];W[bb])", 6.5),
        ("(;SZ[5];KM[６目半];B[aa];W[bb])", 6.5),
        ("(;SZ[5]KM[3又3/4子];B[aa];W[bb])", 7.5),
        ("(;SZ[5]KM[-2 points];B[aa];W[bb])", -2),
    ],
)
def test_a_server_s_record_gives_its_komi_and_main_line(tmp_path, record, komi):
    (tmp_path / "game.sgf").write_text(record, "shift_jis")
    game = sgf.read(tmp_path / "game.sgf", Go5x5(), encoding="shift_jis")
    assert (game.position.moves, game.game_args) == (["A5", "B4"], {"komi": komi})


def test_a_collection_is_analysed_whole_and_loaded_with_a_note(cli, model):
    Path("a.sgfs").write_text(
        "(;SZ[5]RE[B+R];B[cc];W[aa];B[];W[])\n(;SZ[9];B[aa])\n(;SZ[5]KM[0];B[bb])"
    )
    result = cli("analyze", model, "--positions", "a.sgfs", "--num-simulations", 0)
    lines = result.success().splitlines()
    assert len(lines) == 7 and lines[4].endswith("if no stone on the board is dead")
    assert lines[6].startswith("a.sgfs, game 3, after move 1, B4")
    assert (
        "Note: Skipped a.sgfs, game 2: its board is 9x9" in result.err and "as 'B+R'" in result.err
    )
    result = cli("play", model, "--load", "a.sgfs", "--num-simulations", 0)
    assert "after 4 moves. The record gives its result as 'B+R'" in result.success()
    assert "holds several games" in result.err


def test_a_forfeit_is_not_written_as_a_resignation():
    history = [Referee(Go5x5(), 1).start]
    assert b"RE[W+F]" in sgf.dump(history, Ending(loser=0, by_forfeit=True))
    assert b"RE[W+R]" in sgf.dump(history, Ending(loser=0))


def test_without_a_model_the_shipped_one_plays(cli):
    result = cli("gtp", "--num-simulations", 0, typed=io.TextIOWrapper(io.BytesIO(b"genmove b")))
    assert "ships with" in result.err and re.fullmatch(r"= [C-G][3-7]\n\n", result.success())
    assert Go9x9().shipped_model().stat().st_size < 3e6


@pytest.mark.slow
def test_the_shipped_model_beats_random_moves_without_search(cli):
    flags = ["--num-games", 24, "--num-simulations", 0, "--json"]
    result = json.loads(cli("arena", Go9x9().shipped_model(), "random", *flags).success())
    assert result["pairs"][0]["wins"] == 24


@needs_gnugo
@pytest.mark.slow
def test_whole_games_against_gnu_go_which_then_reads_their_records(cli, model, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    ours = shlex.join(
        [sys.executable, "-m", "paxzero", "gtp", str(model), "--num-simulations", "8"]
    )
    theirs = f"{find_gnugo()} {GNUGO}"
    flags = ["--game", "games.go.Go5x5", "--num-games", 4, "--engine-timeout", 120, "--json"]
    result = cli("arena", theirs, f"{ours} --resign-below 0", *flags, "--save-games", "games")
    assert json.loads(result.success())["pairs"][0]["wins"] >= 3 and "illegal" not in result.err

    referee = GtpEngine(theirs, 60)
    for path in Path("games").iterdir():
        referee.ask(f"loadsgf {path}")
        picture = cli("play", model, "--load", path, "--num-simulations", 8).success()
        rows = stones(picture[picture.index("\n\n") + 1 :])
        ours = {f"{'ABCDE'[c]}{5 - r}" for r in range(5) for c in range(5) if rows[r][c] == "X"}
        assert ours == set(referee.ask("list_stones black").split())
    referee.close()


@pytest.mark.parametrize(
    "header", ["CA[Shift_JIS]C[評価表]".encode("shift_jis"), "PB[José]".encode("latin-1")]
)
def test_any_encoding_is_read_and_set_up_stones_are_no_moves(cli, model, header):
    Path("game.sgf").write_bytes(b"(;SZ[5]AB[aa][bb]" + header + b";W[cc])")
    out = cli("analyze", model, "--positions", "game.sgf", "--num-simulations", 0).success()
    assert [line.partition(":")[0] for line in out.splitlines()] == ["start", "after move 1, C3"]


def test_a_problem_is_saved_with_its_side_to_move(cli, model):
    Path("problem.sgf").write_text("(;SZ[5]AB[aa]AW[cc]PL[W])")
    flags = ["--num-simulations", 0, "--load"]
    cli("play", model, *flags, "problem.sgf", "--save", "copy.sgf").success()
    assert "You are the second player" in cli("play", model, *flags, "copy.sgf").success()
