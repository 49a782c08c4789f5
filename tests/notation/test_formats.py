"""PGN, GGF, WTHOR, and SGF for other games than Go. OpenSpiel's rules play the games."""

import functools
import random
import struct
from pathlib import Path

import pyspiel
import pytest

import paxzero
from paxzero.base.errors import UserError
from pile import Pile
from reading import DRAW, FIRST, OTHELLO, SECOND, TIC_TAC_TOE, read

HEX = "games.hex.HexGame"
USUAL_BOARD = "-" * 24 + "---O*--- ---*O---" + "-" * 24


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@functools.cache
def othello_games():
    """Each with its moves, its result, and Black's and White's discs."""
    games, generator = [], random.Random(0)
    for _ in range(300):  # more than one batch
        state, moves = pyspiel.load_game("othello").new_initial_state(), []
        while not state.is_terminal():
            moves.append(state.action_to_string(action := generator.choice(state.legal_actions())))
            state.apply_action(action)
        board = "".join(str(state).splitlines()[2:])
        games.append((moves, tuple(state.returns()), board.count("x"), board.count("o")))
    assert sum("pass" in moves for moves, *_ in games) > 20
    return games


def as_pgn(moves, black, white):
    moves = [move.upper() for move in moves if move != "pass"]
    pairs = (f"{i // 2 + 1}. {' '.join(moves[i : i + 2])}\n" for i in range(0, len(moves), 2))
    return f'[Event "Zoë\'s"]\n[Result "{black}-{white}"]\n{"".join(pairs)}\n'.encode("latin-1")


def as_ggf(moves, black, white):
    played = (f"{'BW'[i % 2]}[{move[:2].upper()}/-1.50/0.2]" for i, move in enumerate(moves))
    header = f"GM[Othello]PB[a]PW[b]TY[8]RE[{black - white:+.3f}]BO[8 {USUAL_BOARD} *]"
    return f"1 (;{header}{''.join(played)}W[PA];)\r\n".encode()


def as_sgf(moves, black, white):
    played = (f";{'BW'[i % 2]}[{move[:2]}]" for i, move in enumerate(moves))
    return f"(;FF[4]GM[2]SZ[8]{''.join(played)})".encode()


def as_wthor(moves, black, white):
    codes = bytes(10 * int(m[1]) + ord(m[0]) - 96 for m in moves if m != "pass")
    score = 32 if black == white else black if black < white else 64 - white
    return struct.pack("<3H2B60s", 1, 2, 3, score, 0, codes)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        *[("a.pgn", as_pgn), ("pgn.txt", as_pgn), ("a.ggf", as_ggf), ("ggf.txt", as_ggf)],
        *[("a.sgf", as_sgf), ("a.wtb", as_wthor)],
    ],
)
def test_othello_s_formats_give_every_game(name, write):
    content = b"".join(write(moves, *discs) for moves, _, *discs in othello_games())
    if write is as_wthor:
        content = struct.pack("<4BIHH4B", 20, 24, 1, 2, 300, 0, 2024, 8, 0, 22, 0) + content
    expected = [(" ".join(moves), result) for moves, result, *_ in othello_games()]
    assert read(name, content, OTHELLO) == (expected, [])


def test_ggf_s_other_starts_and_rules():
    board = "-" * 24 + "---O*--- ---**O--" + "-" * 24
    games = [
        f"(;GM[Othello]TY[s8r5]RE[-64.00:r]BO[8 {board} O]W[c5//1];)",
        f"(;GM[Othello]TY[8a]RE[+2]BO[8 {USUAL_BOARD} *]B[f5];)",
        f"(;GM[Othello]TY[10]BO[10 {'-' * 100} *];)",
        "(;GM[Amazons]B[d1-d7-g7];)",
        "(;GM[Othello]B[f5]W[d",
        f"(;GM[othello]RE[?]BO[8 {USUAL_BOARD} *]B[f5];)",
    ]
    found, skipped = read("a.ggf", "\n".join(games), OTHELLO)
    assert found == [("c5", SECOND), ("f5", None)]
    causes = ["anti-Othello", "10x10", "'Amazons'", "game 5: it is damaged"]
    assert all(cause in warning for cause, warning in zip(causes, skipped, strict=True))
    with pytest.warns(UserWarning):
        first, last = paxzero.read_games("a.ggf", OTHELLO)
    assert first.position.endswith(" O") and last.position is None


def test_pgn_s_main_line_is_read_among_all_else():
    text = """\ufeff% an escaped line [Event "x"]
[Event "One \\"quoted\\" ] name"] [Date "1"]
[Date "2"]
[Result "0-1"]

{A note (with 1-0 in it)
[%clk 0:01]} 1.4 $1 0!? (1... 1 {a ) here} 2. 2 (2. 3) 1-0) 2. 8 ; the rest (of the line
2... 2 += 0-1

1. 0 1 1/2-1/2 1. 3 *
[Event "No moves"]
[Result "1-0"]

[Event "From a board"]
[SetUp "1"]
[FEN "X--/---/--- O"]

1... 4"""
    assert read("a.pgn", text.replace("\n", "\r\n")) == (
        [("4 0 8 2", SECOND), ("0 1", DRAW), ("3", None), ("", FIRST), ("4", None)],
        [],
    )


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        ("1. 4 {no end", "a comment is never closed"),
        ("1. 4 (1. 3", "a variation is never closed"),
        ("1. 4 ) 3 *", "no variation is open"),
        ('[Site "cut\n[Round "1"]\n\n1. 4 *', "a tag is broken"),
        ('[Variant "Misère"]\n1. 4 *', "of the variant 'Misère'"),
        ('[SetUp "1"]\n1. 4 *', "has no FEN tag"),
        ('[FEN "XXX/OO-/--- O"]\n*', "already over"),
        ("1. 4 4 *", "game 1, move 2: '4' is not legal"),
    ],
)
def test_a_faulty_pgn_game_does_not_take_the_next_with_it(faulty, cause):
    games, (skipped,) = read("a.pgn", f'[Event "a"]\n{faulty}\n\n[Event "b"]\n\n1. 5 {{}} 1-0\n')
    assert games == [("5", FIRST)] and cause in skipped


def test_a_saved_pgn_is_what_a_chess_library_reads_and_we_read_back():
    library = pytest.importorskip("chess.pgn")

    paxzero.save_position("a.pgn", TIC_TAC_TOE, "position X--/---/--- O moves 4 1 3 2")
    assert Path("a.pgn").read_text().endswith("\n\n1... 4 2. 1 3 3. 2 1-0\n\n")
    with open("a.pgn") as file:
        tags = library.read_headers(file)
    assert (tags["FEN"], tags["SetUp"], tags["Result"]) == ("X--/---/--- O", "1", "1-0")
    assert paxzero.read_games("a.pgn", TIC_TAC_TOE) == [(list("4132"), FIRST, "X--/---/--- O")]
    paxzero.save_position("b.pgn", Pile, "2 2 1")
    assert read("b.pgn", None, Pile) == ([("2 2 1", (1, 0))], [])


@pytest.mark.parametrize(
    ("record", "moves", "result"),
    [
        ("FF[4]GM[11]SZ[3]RE[W+Resign];B[C1];W[b2];B[resign]", "c1 b2", SECOND),
        ("GM[11]SZ[3];B[c1];W[swap-pieces];B[b1];W[forfeit]", "c1 swap b1", FIRST),
        # The stone stays, and the player who began goes on as White.
        ("GM[11]SZ[3]RE[W+];B[c1];W[swap-sides];W[b1];B[c2]", "c1 swap a2 b3", FIRST),
        ("GM[11]SZ[3];B[c1];W[swap-pieces];W[b1];B[resign]", "c1 swap a2", FIRST),
        # Little Golem's PB and RE[B] are the first player, whose moves are marked W.
        ("EV[hex.ch.1]SZ[3]RE[B]SO[littlegolem];W[ca];B[ab];W[bb];B[resign]", "c1 a2 b2", FIRST),
        ("EV[hex.club.1]SZ[3]RE[B];W[ca];B[ab];W[bb]", "c1 a2 b2", SECOND),
        ("FF[4]EV[null]SZ[3]RE[W]SO[https://littlegolem.net];W[ca];B[swap]", "c1 swap", SECOND),
        ("GM[11]SZ[3]AB[a1][a2]AW[b2];B[a3]", "a3", FIRST),
        ("GM[11]SZ[3];W[a1];B[b2];W[b1];B[c3];W[c1]", "a1 b2 b1 c3 c1", SECOND),
    ],
)
def test_hex_s_records(record, moves, result):
    assert read("a.txt", f"(;{record})", HEX, size=3, swap=True) == ([(moves, result)], [])


def test_a_record_that_hex_s_rules_do_not_fit_is_named():
    records = "(;GM[11]SZ[7];B[c1];W[swap-pieces])(;GM[11];B[a1])(;SZ[7];B[aa])"
    games, skipped = read("a.sgf", records + "(;GM[11]SZ[7];B[a1];B[a2])", HEX)
    causes = ["its board is 11x11", "another game than Hex", "in a row", "argument swap=true"]
    assert not games
    assert all(cause in warning for cause, warning in zip(causes, skipped, strict=True))
    assert "another game than Go" in read("b.hsgf", "(;SZ[5];W[aa])", "games.go.Go5x5")[1][0]
    with pytest.raises(UserError, match="standard_rules"):
        read("b.hsgf", None, TIC_TAC_TOE)


def test_hex_with_the_swap_rule_ends_as_open_spiel_s_does_and_saves_as_sgf():
    games, generator = [], random.Random(0)
    for number in range(60):
        state, moves = pyspiel.load_game("hex(board_size=3,swap=true)").new_initial_state(), []
        while not state.is_terminal():
            legal = state.legal_actions()
            action = legal[-1] if len(moves) == 1 and number % 2 else generator.choice(legal)
            moves.append(state.action_to_string(action))
            state.apply_action(action)
        games.append((" ".join(moves), tuple(state.returns())))
    lines = "\n".join([*(moves for moves, _ in games), "a1 b1 swap", "a2 swap swap", "swap"])
    found, skipped = read("a.txt", lines, HEX, size=3, swap=True)
    assert found == games and "swap" in games[1][0]
    assert len(skipped) == 3 and all("'swap' is not legal" in warning for warning in skipped)
    paxzero.save_position("a.sgf", HEX, games[1][0], {"size": 3, "swap": True})
    assert ";W[swap-pieces]" in Path("a.sgf").read_text()
    assert read("a.sgf", None, HEX, size=3, swap=True) == ([games[1]], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wtb", b"\0" * 90, "does not fit its header"),
        ("a.ggf", "f5 d6", "holds no game in GGF"),
        ("a.pgn", "\n", "holds no game"),
        ("a.pgn", '[Event "a"]\n1. f5'.encode("utf-16"), "is not UTF-8"),
        ("a.pdn", "1. 32-28", "does not read PDN"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_refused(name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(name, content, OTHELLO)
