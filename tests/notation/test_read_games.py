"""Recorded games, as `read_games` and so `--records` read them."""

import json
import random
import time
from pathlib import Path

import pytest

from helpers import CONNECT_FOUR
from paxzero.base.errors import UserError
from pile import Pile
from reading import DRAW, FIRST, OTHELLO, SECOND, TIC_TAC_TOE, read

GO = "games.go.Go5x5"
WON, LOST, DRAWN, UNFINISHED = "0 3 1 4 2", "0 3 1 4 8 5", "4 0 8 2 1 7 6 3 5", "4 0 8"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results_in_json(cases, game=TIC_TAC_TOE, path=TIC_TAC_TOE, **game_args):
    for number, (moves, result) in enumerate(cases):
        record = {"game": path, "moves": moves.split(), "result": result, "players": ["Ann", "Bo"]}
        Path(f"{number:02}.json").write_text(json.dumps(record))
    games, skipped = read(".", None, game, **game_args)
    return [result for _, result in games], skipped


def test_a_stated_result_counts_however_it_is_written():
    cases = {
        FIRST: [
            "1-0",
            "1 - 0",
            "1:0",
            "1\u20130",
            1,
            "Ann",
            "first",
            "X wins",
            "Bo resigned",
            "40-24",
        ],
        SECOND: ["0-1", "0-1 (time)", "-1 1", -1, [-1, 1], "BO", "won by Bo", "Player 2"],
        DRAW: ["1/2-1/2", "½-½", "0.5-0.5", "Draw", "tie", 0, "drawn by agreement"],
        None: [None, "*", "?", ""],
    }
    found = results_in_json([(UNFINISHED, text) for texts in cases.values() for text in texts])
    assert found == ([result for result, texts in cases.items() for _ in texts], [])


def test_a_stated_result_overrules_the_board_which_counts_without_one():
    cases = [(DRAWN, "0-1"), (WON, "0-1"), (WON, "1/2-1/2"), (WON, None), (LOST, "*")]
    assert results_in_json(cases) == ([SECOND, SECOND, DRAW, FIRST, SECOND], [])


def test_an_unclear_result_is_named():
    results, skipped = results_in_json([(UNFINISHED, t) for t in ("close", "1 0 0", 2)])
    assert not results and len(skipped) == 3
    assert "'close', is not understood" in skipped[0] and "either of two players" in skipped[2]


@pytest.mark.parametrize(
    ("game_args", "cases"),
    [
        ({}, {("2 2 1", None): (1, 0), ("2", "0-1"): (0, 1), ("2", "draw"): (0.5, 0.5)}),
        ({"players": 3}, {("2 2 1", None): (0, 0, 1), ("2", "0 1 0"): (0, 1, 0)}),
        ({"players": 3}, {("2 2 1", "Bo"): (0, 1, 0), ("2", "0.5-0-0.5"): (0.5, 0, 0.5)}),
        ({"prize": 10}, {("2 2 1", "7-3"): (10, 0), ("2", "0-1"): (0, 10)}),
        ({"prize": 10, "has_margins": True}, {("2 2 1", "0-1"): (3, 7), ("2", "8-2"): (8, 2)}),
        ({"players": 1, "prize": 10}, {("2 2 1", None): (10,), ("2", "7"): (7,)}),
    ],
)
def test_results_are_in_the_game_s_own_units_for_any_number_of_players(game_args, cases):
    found = results_in_json(cases, Pile, "pile.Pile", **game_args)
    assert found == (list(cases.values()), [])


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"game": TIC_TAC_TOE}, "is a position of games.tic_tac_toe.TicTacToeGame, not of"),
        ({"game": CONNECT_FOUR, "game_args": {"num_rows": 5}}, r"Connect4Game\(num_rows=5\), not"),
    ],
)
def test_a_record_of_other_rules_is_refused(record, cause):
    with pytest.raises(UserError, match=cause):
        read("a.json", json.dumps(record | {"moves": [3, 4]}), CONNECT_FOUR)


def test_a_table_s_row_for_another_board_is_skipped():
    games, (skipped,) = read(
        "a.csv", "board size,moves\n5,a1 b2\n7,c3\n", "games.hex.HexGame", size=5
    )
    assert games == [("a1 b2", None)] and "line 3 is a position of" in skipped


@pytest.mark.parametrize("name", ["all.sgf", "all.SGFS"])
def test_every_game_of_a_collection_is_read_or_named(name):
    trees = [
        "(;GM[1]SZ[5]RE[B+R]C[a smile :) and (;FF[4\\]];B[aa](;W[bb])(;W[cc]))",
        "(;GM[1]SZ[5]RE[B+R];B[aa]C[it breaks o",
        "(;GM[1]SZ[9];B[aa])",
        "Round 2 (late)",
        "(;SZ[5];B[cc];W[resign])",
        "(;SZ[5];B[cc](;RE[W+R]W[dd])(;RE[0]W[bb]))",
        ";SZ[5];B[ee])",
    ]
    games, skipped = read(name, "\r\n".join(trees), GO)
    assert games == [("A5 B4", FIRST), ("C3 D2", SECOND), ("C3 B4", DRAW)]
    causes = [
        "game 2 is damaged",
        "game 3: its board is 9x9",
        "is not a point",
        "game 6 is damaged",
    ]
    assert all(cause in warning for cause, warning in zip(causes, skipped, strict=True))


def test_a_collection_may_be_far_larger_than_one_game():
    games, skipped = read("a.sgfs", f"(;FF[4]SZ[5]RE[W+1]C[{'x' * 3000}];B[aa])\n" * 300, GO)
    assert games == [("A5", SECOND)] * 300 and not skipped


def test_sgf_s_results_count_however_they_are_written():
    cases = {
        FIRST: [
            *("B+R", "b+3.5", "B+", "B", "B + Time", "Black+Forfeit", "Black wins by resignation"),
            *("White resigns", "黑中盘胜", "黒3目半勝ち", "白超时黑胜", "흑 불계승", "1-0"),
        ],
        SECOND: ["W+Resign", "W+0,5", "White", "White by 2.5", "Black lost on time", "黑超时负"],
        DRAW: ["0", "Draw", "Jigo", "持碁", "和棋"],
        None: ["?", "Void", ""],
    }
    trees = (
        f"(;SZ[5]PW[B]RE[{text}];B[cc];W[aa];B[];W[])" for texts in cases.values() for text in texts
    )
    games, skipped = read("a.sgf", "".join(trees), GO)
    assert [result for _, result in games] == [r for r, texts in cases.items() for _ in texts]
    assert not skipped


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sgf", "(;SZ[5];B[cc];W[aa];B[];W[])"),
        ("a.txt", "C3 A5 pass pass"),
        ("a.json", json.dumps({"game": GO, "moves": ["C3", "A5", "pass", "pass"]})),
    ],
)
def test_a_go_board_is_not_counted_since_stones_may_be_dead(name, content):
    assert read(name, content, GO) == ([("C3 A5 pass pass", None)], [])


@pytest.mark.parametrize(
    "content",
    [
        ",0,1,2,3,4\n0,4,1,8,2,6\n1,5,3,,,\n",
        ";0;1;2;3;4\r\n0;4.0;1.0;8.0;2.0;6.0\r\n1;5.0;3.0;NaN;NaN;NaN",
        "Unnamed: 0,move_1,move_2,move_3,move_4,move_5,rating\n0,4,1,8,2,6,7\n1,5,3,,,,7\n",
        '\ufeffClub games,,\n,,\nID,Moves ,Note\n0,"4,1,8,2,6","two\nlines"\n\n1,5 3,\n,,\n',
        ",moves\n0,\"[4, 1, 8, 2, 6]\"\n1,\"['5', '3']\"\n",
        "id\tmoves\n0\t4\t1\t8\t2\t6\n1\t5\t3\n",
        "# id moves\n0 4 1 8 2 6\n1 5 3\n",
        "# black moves\nGame moves\n4 1 8 2 6\n5 3\n",
        "Moves\nid,moves\n3,4 1 8 2 6\n0,5 3\n",
        "moves\n52937\n64\n",
        "100,4,1,8,2,6\n101,5,3\n",
        "17,4,1,8,2,6\n40,5,3\n",
        ",0E+00,1E+00\n0,4E+00,1E+00,8,2,6\n1,5,3\n",
    ],
)
def test_only_a_table_s_moves_are_played(content):
    assert read("a.csv", content) == ([("4 1 8 2 6", None), ("5 3", None)], [])


def test_the_numbers_of_the_columns_are_no_game():
    games, (skipped,) = read("a.csv", "0,1,2\n4,1,8\n5,3,\n")
    assert games == [("4 1 8", None), ("5 3", None)] and "numbers of the columns" in skipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,4,1,8\n1,5,3,2\n", "first column counts up"),
        ("1;4;1;8\n2;5\n3;6;2\n", "first column counts up"),
        (",#REF!,1,2\n0,4,1,8\n1,5,3,2\n", "first column counts up"),
        ("id,0,2\n3,4,1\n", "does not say where the moves are"),
        pytest.param("moves\n" + "1" * 200_000, "line 2 is not CSV", id="a huge cell"),
        ("round,first,second\n3,4,1\n7,5,3\n", "does not say where the moves are"),
        ("id,moves,transcript\n1,2,4 1\n", "could each hold the moves"),
        ("5\n53\n", "line 2: '53' could count from 0"),
        ("519\n408\n53\n", "line 2 counts its moves from 0, but a.csv, line 1 counts from 1"),
        ("(;GM[Othello]PC[Club]B[d3];)", "reads GGF only for Othello"),
    ],
)
def test_an_unclear_file_is_refused(content, cause):
    with pytest.raises(UserError, match=cause):
        read("a.csv", content)


@pytest.mark.parametrize(
    "codes",
    ["1 -1 0", "1 2 0", "0 1 -1", "1 0 0.5", "X O tie"],
)
def test_the_finished_games_show_what_a_table_s_winners_mean(codes):
    first, second, draw = codes.split()
    rows = [(first, WON), (second, LOST), (second, "4"), (first, "4 1"), (draw, "8"), ("", "2")]
    games, skipped = read("a.csv", "winner,moves\n" + "".join(f"{w},{m}\n" for w, m in rows))
    assert [result for _, result in games] == [FIRST, SECOND, SECOND, FIRST, DRAW, None]
    assert not skipped


def test_winners_that_no_game_explains_are_not_guessed():
    games, skipped = read("a.csv", "winner,moves\n0,4 1\n1,4 2\n")
    assert not games and len(skipped) == 2 and "either of two players" in skipped[0]


def test_a_colour_is_the_game_s_own_or_else_what_the_finished_games_show():
    games, _ = read("a.csv", "winner,moves\nYellow,3\nred,3\n", CONNECT_FOUR)
    assert games == [("3", SECOND), ("3", FIRST)]
    table = "white,black,winner,moves\nAnn,Bo,Bo,2\n"
    games, (skipped,) = read("a.csv", table, Pile)
    assert not games and "either of two players" in skipped
    assert read("a.csv", f"{table}Ann,Bo,white,2 2 1", Pile)[0] == [
        ("2", (0, 1)),
        ("2 2 1", (1, 0)),
    ]


def test_a_draw_with_no_winner_is_found_in_another_column():
    games, _ = read("a.csv", "result,winner,moves\nresigned,O,4\ndraw,,4\n")
    assert games == [("4", SECOND), ("4", DRAW)]


def test_a_table_of_joined_cells():
    table = "id,black,white,winner,game_moves\n7,Ann,Bo,Bo,f5d6c3\n8,Bo,Cy,Bo,F5F6\n"
    assert read("a.csv", table, OTHELLO) == ([("f5 d6 c3", SECOND), ("f5 f6", FIRST)], [])


@pytest.mark.parametrize("separator", ["", " ", ","])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(("game", "count"), [(TIC_TAC_TOE, 9), (CONNECT_FOUR, 7)])
def test_a_file_is_counted_one_way(game, count, first, separator):
    generator = random.Random(0)
    lines = [generator.sample(range(count), generator.randint(1, 4)) for _ in range(30)]
    text = "\n".join(separator.join(str(move + first) for move in line) for line in lines)
    assert read("a.txt", text, game) == ([(" ".join(map(str, line)), None) for line in lines], [])


def test_a_game_that_counts_from_1_reads_a_file_that_counts_from_0():
    assert read("a.txt", "1 1\n0 1\n", Pile) == ([("2 2", None), ("1 2", None)], [])
    assert read("a.txt", "1 1\n12\n", Pile) == ([("1 1", None), ("1 2", None)], [])


def test_a_slip_does_not_change_how_a_file_counts():
    games, (skipped,) = read("a.txt", "0 4\n4 9\n5 3\n")
    assert games == [("0 4", None), ("5 3", None)] and "line 2, move 2: '9'" in skipped


def test_nothing_in_a_folder_is_passed_over_in_silence():
    Path("all/.git").mkdir(parents=True)
    Path("elsewhere").mkdir()
    Path("all/link").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../all")
    for name in ("all/a.pdn", "all/b.PDN", "all/c.zst", "all/.git/d.txt", "elsewhere/e.txt"):
        Path(name).write_text("4 0")
    games, (pdn, packed) = read("all")
    assert games == [("4 0", None)]
    assert "a.pdn and 1 more: paxzero does not read PDN" in pdn and "Unpack it" in packed


def test_links_from_the_page_are_games():
    links = "https://example.org/a/#moves=4,0,8\nhttps://example.org/a/#moves=%34,1,2&seat=1\n"
    assert read("a.txt", links) == ([("4 0 8", None), ("4 1 2", None)], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [("5" * 2**22, "limit of 1 MiB"), ("5" * 2**19, "limit of 100,000 moves")],
    ids=range(2),
)
def test_a_line_of_absurd_length_is_refused_at_once(line, cause):
    read("a.txt", "4")  # compiles the rules
    started = time.process_time()
    with pytest.raises(UserError, match=cause):
        read("a.txt", line)
    assert time.process_time() - started < 2
