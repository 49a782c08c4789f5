"""Both ends of UCI: `paxzero uci` under python-chess's client, and engines in the arena."""

import json
import os
import shlex
import shutil
import sys
import time

import chess
import chess.engine
import chess.pgn
import pytest
from chess.engine import Limit, Mate

from helpers import ROOT, save_stand_in, stand_in
from paxzero.analysis.searcher import Searcher
from paxzero.arena.uci_player import split_settings
from paxzero.play.uci.commands import UciCommands
from paxzero.play.uci.inbox import Inbox
from paxzero.play.uci.limits import read_limits

CHESS, GARDNER = "games.chess.ChessGame", "games.chess.GardnerChess"
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1"


def needs(program):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/games"
    return shutil.which(program, path=path) or pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    model = save_stand_in(tmp_path_factory.mktemp("uci") / "chess.pkl", CHESS)
    command = [sys.executable, "-m", "paxzero", "uci", str(model), "--num-simulations", "9000"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=120, cwd=ROOT) as client:
        yield client
        client.quit()
        assert client.returncode.result() == 0


def test_it_plays_legal_moves_within_each_kind_of_limit(engine):
    board = chess.Board()
    clock = Limit(white_clock=2, black_clock=2, white_inc=0.01, black_inc=0.01, remaining_moves=40)
    for limit in [Limit(nodes=0), Limit(depth=3), Limit(time=0.02), clock] * 2:
        move = engine.play(board, limit).move
        assert move in board.legal_moves
        board.push(move)


def test_nodes_are_simulations_and_multipv_gives_different_legal_lines(engine):
    lines = engine.analyse(chess.Board(), Limit(nodes=300), multipv=7)
    assert len({line["pv"][0] for line in lines}) == 7
    for line in lines:
        assert line["nodes"] == 300 and line["score"].white().score() is not None
        assert chess.Board().variation_san(line["pv"])


@pytest.mark.slow
def test_more_nodes_than_the_usual_tree_holds(monkeypatch):
    monkeypatch.setattr("paxzero.analysis.searcher._USUAL_NODES", 64)
    lines = ["go depth 9", "go nodes 100", "setoption name Hash value 4", "go depth 7"]
    said = []
    UciCommands(Searcher(stand_in(GARDNER)), None, Inbox(lines), said.append).run()
    last_infos = [said[i - 1] for i, line in enumerate(said) if line.startswith("bestmove")]
    assert [info.partition(" nodes ")[2].split()[0] for info in last_infos] == ["63", "100", "128"]


def test_mates_are_counted_in_moves_for_either_side(engine):
    found = engine.analyse(chess.Board(MATE_IN_ONE), Limit(nodes=500))
    assert found["score"].relative == Mate(1) and found["pv"] == [chess.Move.from_uci("a1a8")]
    doomed = chess.Board("k7/8/1K6/8/8/8/8/7R b - - 0 1")
    assert engine.analyse(doomed, Limit(nodes=500))["score"].relative == Mate(-1)


def test_searchmoves_are_obeyed(engine):
    only = chess.Move.from_uci("e1c1")
    assert engine.play(chess.Board(MATE_IN_ONE), Limit(nodes=50), root_moves=[only]).move == only


def test_an_infinite_search_waits_for_stop_even_when_it_has_a_proof(engine):
    with engine.analysis(chess.Board(MATE_IN_ONE)) as analysis:
        assert analysis.get()["score"].relative == Mate(1)
        time.sleep(0.2)
        assert analysis.would_block()
    assert analysis.wait().move.uci() == "a1a8"


def test_pondering_ends_in_a_legal_move_on_a_hit_and_on_a_miss(engine):
    board = chess.Board()
    for is_a_hit in (True, False, True):
        played = engine.play(board, Limit(nodes=200), ponder=True)
        board.push(played.move)
        assert played.ponder in board.legal_moves
        board.push(next(m for m in board.legal_moves if (m == played.ponder) == is_a_hit))
    engine.ping()


def test_it_plays_on_where_nobody_has_claimed_a_draw(engine):
    board = chess.Board()
    for move in ["Nf3", "Nf6", "Ng1", "Ng8"] * 3:
        board.push_san(move)
    for drawn in (board, chess.Board(MATE_IN_ONE.replace("0 1", "120 90"))):
        assert engine.play(drawn, Limit(nodes=20)).move in drawn.legal_moves


@pytest.fixture(scope="module")
def converse():
    searcher = Searcher(stand_in(GARDNER))

    def run(*lines):
        said = []
        UciCommands(searcher, 100, Inbox(lines), said.append).run()
        return "\n".join(said)

    return run


def test_a_script_gets_every_answer_and_a_variant_is_announced(converse):
    said = converse("uci", "joho go nodes 7", "position startpos moves a2a3", "go nodes 9")
    assert "option name UCI_Variant type combo default gardner var gardner\nuciok" in said
    assert said.count("bestmove") == 2 and said.index("nodes 7 ") < said.index("nodes 9 ")
    assert converse("go infinite").count("bestmove") == 1


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["position startpos moves a2a4", "go"], "'a2a4' is not legal"),
        (["position fen 8/8/8 w", "go"], "8 files"),
        (["position", "go"], "needs startpos"),
        (["go nodes many"], "needs a whole number"),
        (["go searchmoves z9z8"], "is not a move"),
    ],
)
def test_a_wrong_command_is_explained_and_gets_no_move(converse, lines, cause):
    said = converse(*lines, "position startpos", "go nodes 1")
    assert cause in said and "bestmove 0000" in said and "0000" not in said.splitlines()[-1]


def test_mate_and_stalemate_leave_no_move(converse):
    assert converse("position fen k4/2Q2/2K2/5/5 b", "go").endswith("cp 0\nbestmove 0000")
    assert converse("position fen k4/1Q3/2K2/5/5 b", "go").endswith("mate 0\nbestmove 0000")


@pytest.mark.parametrize("left", [-5, 0, 40, 1000, 600_000])
@pytest.mark.parametrize("more", ["", "binc 30000", "movestogo 1"])
def test_a_move_never_takes_the_whole_clock(left, more):
    seconds = read_limits(f"wtime 9999999 btime {left} {more}".split(), 1, 0.05).seconds
    assert 0 <= seconds <= max(left / 2000 - 0.05, 0) and (seconds > 1 or left < 600_000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("games.pgx_adapter.PgxGame", "gardner_chess"),
        ("games.open_spiel_adapter.OpenSpielGame", "chess"),
    ],
)
def test_other_libraries_chess_plays_from_the_start(game, name):
    said, lines = [], ["uci", "position startpos moves a2a3", "go nodes 5"]
    UciCommands(Searcher(stand_in(game, name=name)), 5, Inbox(lines), said.append).run()
    assert said[-1].startswith("bestmove") and said[-1].split()[1][1] in "478"


def test_another_game_is_refused(cli):
    assert "UCI is for chess" in cli("uci", "--game", "games.connect_four.Connect4Game").refusal()


def test_settings_are_the_last_words_of_an_engine_s_command():
    found = split_settings("""my/engine --weights=a.gz nodes=5 "Skill Level=3" Book=""")
    assert found == ("my/engine --weights=a.gz", {"nodes": "5", "Skill Level": "3", "Book": ""})


def test_stockfish_beats_random_moves_and_python_chess_reads_the_games(cli, tmp_path):
    player = f"{needs('stockfish')} nodes=300 Hash=1"
    flags = ("--game", CHESS, "--num-games", 2, "--json", "--save-games", "games")
    (pair,) = json.loads(cli("arena", player, "random", *flags).success())["pairs"]
    assert pair["wins"] == 2
    for path in (tmp_path / "games").iterdir():
        with path.open() as file:
            game = chess.pgn.read_game(file)
        assert not game.errors and game.end().board().result() == game.headers["Result"] != "*"


def test_fairy_stockfish_is_told_the_variant(cli):
    player = f"uci:{needs('fairy-stockfish')} nodes=300"
    played = cli("arena", player, "random", "--game", GARDNER, "--num-games", 2, "--json")
    assert json.loads(played.success())["pairs"][0]["wins"] == 2


@pytest.mark.parametrize(
    ("game", "settings", "cause"),
    [
        (CHESS, "UCI_Elo=100", "a whole number from 13"),
        (CHESS, "UCI_Eloo=1500", "Did you mean UCI_Elo?"),
        (CHESS, "UCI_LimitStrength=yes", "one of true, false"),
        (CHESS, "nodes=0", "above 0"),
        (GARDNER, "", "no option UCI_Variant"),
        ("games.tic_tac_toe.TicTacToeGame", "", "UCI is for chess"),
    ],
)
def test_settings_that_an_engine_would_ignore_are_refused(cli, game, settings, cause):
    player = f"uci:{needs('stockfish')} {settings}"
    assert cause in cli("arena", player, "random", "--game", game).refusal()


def test_an_engine_s_illegal_move_loses(cli, tmp_path):
    (tmp_path / "cheat.py").write_text(
        "import sys\n"
        "answers = {'uci': 'uciok', 'isready': 'readyok', 'go': 'bestmove a1h8'}\n"
        "for line in sys.stdin: print(answers.get(line.split()[0], ''), flush=True)\n"
    )
    player = f"uci:{shlex.quote(sys.executable)} cheat.py"
    played = cli("arena", player, "random", "--game", CHESS, "--num-games", 2, "--json")
    assert json.loads(played.success())["pairs"][0]["losses"] == 2 and "'a1h8'" in played.err
