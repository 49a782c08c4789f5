import json
import math
import os
import shutil
import sys

import jax
import pytest

import utils
from agents.mlp import ResidualMLP
from games.connect_four import Connect4Game
from helpers import CONNECT_FOUR, CONNECT_TWO, ROOT, TIC_TAC_TOE, stand_in
from paxzero.analysis.analyst import Analyst
from paxzero.analysis.searcher import Searcher, SearchLimit, _programs
from paxzero.base.settings import ModelOptions
from paxzero.models.building import checked_game
from paxzero.models.loading import open_model
from paxzero.notation.referee import stack
from paxzero.notation.replay import set_up
from paxzero.notation.written_moves import WrittenPosition
from paxzero.play.colour import paint_board
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS, Level


def play(cli, model, typed, *flags):
    return cli("play", "--model", model, "--num-simulations", 32, *flags, typed=typed).success()


def test_the_agent_moves_first_and_wins(cli, reference_run):
    out = play(cli, reference_run, "0\n")
    assert "model_iteration_4.pkl" in out and "wins in 3" in out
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
        "wins in 3",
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


def test_the_review_marks_the_move_that_lost(cli, reference_run):
    lost = cli(
        "play", "--game", CONNECT_FOUR, "--num-simulations", 200, typed="0\n6\n" * 6
    ).success()
    assert "ships with paxzero" in lost and lost.endswith("The agent wins.\n")
    assert "\x1b" not in lost

    # 0 4 is a draw, and only a corner loses it.
    model = stand_in(TIC_TAC_TOE)
    game = GameInProgress(Searcher(model), Level(5000, math.inf), human=1)
    game.set_up(WrittenPosition(["0", "4", "8", "2", "6", "3", "7"], ""))
    mistakes, decisive = game.review()
    assert mistakes == [decisive] and decisive[:3] == (4, 1, "2") and decisive.better in "1357"
    assert decisive[4:6] == pytest.approx((0.5, 0), abs=0.01)


def test_a_hint_shows_the_best_moves_and_their_lines(cli, reference_run):
    out = play(cli, reference_run, "hint\n", "--human-first")
    rows = [line.split() for line in out[out.index("expected line") :].splitlines()[1:3]]
    assert rows[0][1:4] == ["wins", "in", "3"] and rows[0][5] == rows[0][0] and len(rows[0]) == 8


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="padding costs a GPU nothing")
@pytest.mark.slow
def test_a_long_search_of_few_boards_is_not_padded_to_the_whole_batch(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        "paxzero.analysis.analyst.stack", lambda rows, n: sizes.append(n) or stack(rows, n)
    )
    analyst = Analyst(stand_in(CONNECT_TWO), 256, 64)
    boards = set_up(analyst.referee, [WrittenPosition([str(n % 4)], "") for n in range(84)])
    found = [(each.action, each.value) for each in analyst.analyze(boards)]
    assert sizes == [64, 16, 16]
    assert found == found[:4] * 21 and len(set(found)) == 4


def test_thinking_in_slices_is_the_same_search_as_in_one_piece():
    model = open_model(Connect4Game().shipped_model(), ModelOptions())
    searcher, analyst = Searcher(model), Analyst(model, 300)
    (board,) = set_up(searcher.referee, [WrittenPosition(["3", "3", "2"], "")])
    analysis, branches, _ = searcher.search(board, SearchLimit(300))
    assert analysis.visits == next(analyst.analyze([board])).visits
    assert branches[0].action == analysis.action
    assert all(branch.visits == analysis.visits[branch.action] for branch in branches)
    assert 0 < sum(reply.visits for reply in branches[0].replies) < branches[0].visits
    set_up(searcher.referee, [WrittenPosition(["3", "3", "2", *map(str, branches[0].line())], "")])

    sizes = [program._cache_size() for program in _programs()]
    assert sum(searcher.search(board, SearchLimit(10_000, seconds=0.05)).analysis.visits) > 0
    assert sum(searcher.search(board, SearchLimit(7)).analysis.visits) == 7
    assert [program._cache_size() for program in _programs()] == sizes


def test_lower_levels_slip_and_higher_ones_never_do():
    searcher = Searcher(open_model(Connect4Game().shipped_model(), ModelOptions()))
    misses = []
    for level in ("beginner", "medium", "hard"):
        game = GameInProgress(searcher, LEVELS[level], human=0, seed=0)
        game.set_up(WrittenPosition(list("01010"), ""))
        misses.append(sum(game.choose().action != 0 for _ in range(60)))
    assert misses[0] > misses[1] > misses[2] == 0


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal_that_wants_it(monkeypatch, variables, coloured):
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    painted = paint_board("M  N  O\n[X] .  O")
    assert painted.count("\x1b[0m") == 2 * coloured and painted.startswith("M  N  O\n")


def test_a_game_is_saved_and_goes_on(cli, reference_run, tmp_path):
    typed = "0\nsave my game.json\nsave my game.json\nsave x.sgf\nundo\nload my game.json\n2\n"
    out = play(cli, reference_run, typed, "--human-first", "--save", "end.json")
    assert "already exists" in out and "must end in .json" in out and "It is a draw" in out
    assert json.loads((tmp_path / "end.json").read_text())["result"] == "1/2-1/2"
    shutil.copytree(reference_run, "runs/Connect2Game")
    shutil.copytree(reference_run, "runs/other")
    out = cli("play", "--load", "my game.json", typed="2\n").success()
    assert "after 2 moves" in out and "first player" in out and "It is a draw" in out


def test_the_user_s_own_run_comes_before_the_shipped_model(cli):
    shutil.copytree(ROOT / "tests/fixtures/connect_four_v1", "runs/Connect4Game")
    out = cli("play", "--game", CONNECT_FOUR, "--human-first").success()
    assert out.startswith("Playing runs/Connect4Game/model_iteration_1.pkl at level strong.")
    assert Connect4Game().shipped_model().stat().st_size < 3e6


@pytest.mark.parametrize("game", ["games.othello.OthelloGame", "games.hex.HexGame"])
def test_a_shipped_model_beats_random_moves_without_search(cli, game):
    path = checked_game(game, {})[1].shipped_model()
    flags = ["--num-games", 16, "--num-simulations", 0, "--json"]
    assert json.loads(cli("arena", path, "random", *flags).success())["pairs"][0]["wins"] >= 14
    assert path.stat().st_size < 3e6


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
    assert won["policy"] == pytest.approx([0, 0, 1, 0]) and won["visits"][:2] == [0, 0]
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
        "1 0: best move 2, value +1.00, wins in 1; policy 2 (100%)",
    ]


def test_analyze_finds_the_shipped_model_as_play_does(cli):
    result = cli("analyze", "--game", CONNECT_FOUR, "--num-simulations", 0, "--json")
    assert json.loads(result.success())["move"] == "3" and "ships with paxzero" in result.err
