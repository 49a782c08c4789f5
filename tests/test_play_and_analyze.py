import json
import shutil

import pytest

import utils
from agents.mlp import ResidualMLP
from helpers import CONNECT_FOUR, CONNECT_TWO


def play(cli, model, typed, *flags):
    return cli("play", "--model", model, "--num-simulations", 32, *flags, typed=typed).success()


def test_the_agent_moves_first_and_wins(cli, reference_run):
    out = play(cli, reference_run, "0\n")
    assert "model_iteration_4.pkl" in out and "a proven win within 3 moves" in out
    assert out.endswith("The agent wins.\n")


def test_a_person_can_win_or_draw(cli, reference_run):
    assert play(cli, reference_run, "1\n0\n2\n", "--human-first").endswith("You win!\n")
    assert play(cli, reference_run, "0\n2\n", "--human-first").endswith("It is a draw.\n")


def test_commands_and_bad_input_never_forfeit(cli, reference_run):
    typed = "abc\n\n9\n-1\nundo\nHELP\nhint\n 0 \n0\nUndo\nquit\n"
    replies = play(cli, reference_run, typed, "--human-first").split("Your move: ")[1:]
    wanted = [
        "'abc' is not a move. Legal moves: 0 1 2 3",
        "Legal moves: 0 1 2 3",
        "'9' is not a move",
        "'-1' is not a move",
        "no move to take back",
        "take back your last move",
        "a proven win within 3 moves",
        " X [O] 2  3",
        "'0' is not legal here. Legal moves: 2 3",
        " 0  1  2  3",
        "Bye.",
    ]
    for reply, part in zip(replies, wanted, strict=True):
        assert part in reply


def test_a_full_column_asks_again_and_the_end_of_input_leaves(cli):
    utils.save_model(ResidualMLP((1, 5), 5), "bare", 1)
    flags = ["--game", CONNECT_FOUR, "--game-args", "num_rows=1,num_cols=5", "--human-first"]
    out = play(cli, "bare", "2\n2\n", *flags, "--agent", "agents.mlp.ResidualMLP")
    assert "'2' is not legal here" in out and out.endswith("Bye.\n")


def test_play_finds_the_default_run(cli, reference_run):
    shutil.copytree(reference_run, "runs/Connect2Game")
    for flags in (["--game", CONNECT_TWO], []):
        assert "runs/Connect2Game" in cli("play", *flags, "--num-simulations", 32).success()
    shutil.copytree(reference_run, "runs/other")
    assert "runs/Connect2Game, runs/other" in cli("play").refusal()


def analyze_file(cli, tmp_path, model, content):
    (tmp_path / "positions.txt").write_bytes(content)
    return cli("analyze", model, "--positions", "positions.txt", "--num-simulations", 32, "--json")


CLEAN = b"start\n0\n1 0\n1 0 2\n"


def test_json_has_one_object_a_position_in_order(cli, tmp_path, reference_run):
    out = analyze_file(cli, tmp_path, reference_run, CLEAN).success()
    start, drawn, won, over = map(json.loads, out.splitlines())
    assert start["action"] in (1, 2) and start["value"] == 1 and start["ends_within"] == 3
    assert (drawn["action"], drawn["move"], drawn["value"]) == (1, "1", 0)
    assert won["policy"] == [0, 0, 1, 0] and won["visits"][:2] == [0, 0]
    assert all(sum(answer["visits"]) == 32 for answer in (start, drawn, won))
    assert (over["action"], over["value"]) == (None, -1)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfSTART\r\n0\r\n1,0\r\n1, 0, 2",
        b"# my positions\r\rStart\r 0 \r,,\r1\t0\r1;0;2\r",
        b'start,,\n0,,\n"1,0"\n"1","0","2"\n\n\n',
    ],
)
def test_files_as_people_save_them_read_the_same(cli, tmp_path, reference_run, content):
    clean = analyze_file(cli, tmp_path, reference_run, CLEAN).success()
    assert analyze_file(cli, tmp_path, reference_run, content).success() == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"0\n\n1 1\n1\n2\n", "line 3, move 2: '1' is not legal here"),
        (b"My positions\n0\n1\n2\n", "line 1, move 1: 'My' is not a move"),
        (b"1 0 2 3\n0\n1\n2\n", "move 4: '3' comes after the end of the game"),
        (b"0\n#REF!,1\n1\n2\n", "line 2, move 1: '#REF!' is not a move"),
        (b"\n \n", "holds no position"),
        ("0 1".encode("utf-16"), "not UTF-8"),
        (b"0\n" * 9_000_000, "larger than the limit of 16 MiB"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_before_any_output(cli, tmp_path, reference_run, content, cause):
    result = analyze_file(cli, tmp_path, reference_run, content)
    assert cause in result.refusal() and result.out == ""


def test_text_shows_the_board_and_the_verdict(cli, reference_run):
    out = cli("analyze", reference_run, "--moves", "1 0", "--num-simulations", 32).success()
    assert out.splitlines() == [
        "[O] X  2  3",
        "1 0: best move 2, value +1.00, a proven win within 1 move; policy 2 (100%)",
    ]
