"""Chess in the terminal, the page's picture and files, for each class that plays it."""

import copy
import json
import pickle
import random

import chess
import chess.pgn
import numpy as np
import pytest

import paxzero
from games.chess import ChessGame, GardnerChess
from games.open_spiel_adapter import OpenSpielGame
from games.pgx_adapter import PgxGame
from helpers import save_stand_in
from paxzero.models.building import new_game
from paxzero.notation.explanations import commentary, own_view
from paxzero.notation.pictures import draw_board
from paxzero.notation.referee import Referee
from paxzero.notation.uci import format_uci
from paxzero.notation.written_boards import text_of_board
from paxzero.notation.written_moves import parse_move

CHESS = "games.chess.ChessGame"
# En passant, an underpromotion, castling on both sides, and a promotion
MOVES = "e4 d5 e5 f5 exf6 Nc6 fxg7 Be6 gxh8=N Qd7 Nf3 O-O-O Be2 d4 O-O d3 a3 dxc2 a4 cxb1=Q"


def square_at(place):
    return chess.square(round(place["x"]), 7 - round(place["y"]))


def clicked_move(origin, target, symbol=None):
    promotion = symbol and " ♙♘♗♖♕".index(symbol)
    return chess.Move(square_at(origin), square_at(target), promotion)


@pytest.mark.parametrize(
    ("game", "arguments"),
    [
        (CHESS, {}),
        pytest.param("games.pgx_adapter.PgxGame", {"name": "chess"}, marks=pytest.mark.slow),
        ("games.open_spiel_adapter.OpenSpielGame", {"name": "chess"}),
    ],
)
def test_the_picture_and_its_clicks_agree_with_python_chess(game, arguments):
    referee, oracle = Referee(new_game(game, arguments)[1], 1), chess.Board()
    board = referee.start
    for san in MOVES.split():
        (board,), last = referee.play([board], [parse_move(board, san)]), oracle.push_san(san)
        view = own_view(board)
        pieces = {square_at(c): (c["symbol"], c["piece"]) for c in view["cells"] if c["symbol"]}
        assert pieces == {
            s: (p.unicode_symbol(), 1 - p.color) for s, p in oracle.piece_map().items()
        }
        clicks = {
            format_uci(board, t["action"]): clicked_move(*t["clicks"]) for t in view["targets"]
        }
        assert clicks == {move.uci(): move for move in oracle.legal_moves}
        assert last.from_square in {square_at(cell) for cell in view["cells"] if cell["is_last"]}
        assert chess.Board(text_of_board(board)).fen() == oracle.fen()
    assert view["seat_on_top"] == 1 and view["cells"][56]["is_dark"]
    assert draw_board(board, seat=1).splitlines()[0] == " 1  .  K  R  .  Q  B [q] R"


@pytest.mark.slow
def test_pgx_s_gardner_looks_like_ours():
    referees = [Referee(game, 1) for game in (GardnerChess(), PgxGame("gardner_chess"))]
    boards, generator = [referee.start for referee in referees], random.Random(3)
    while not any(board.is_over for board in boards):
        ours, theirs = ({format_uci(b, a) for a in np.flatnonzero(b.legal)} for b in boards)
        assert ours == theirs and draw_board(boards[0]) == draw_board(boards[1])
        move = generator.choice(sorted(ours))
        boards = [
            r.play([b], [parse_move(b, move)])[0] for r, b in zip(referees, boards, strict=True)
        ]
    assert boards[0].num_moves > 10


def test_an_adapter_s_copy_is_of_the_same_game():
    for game in (PgxGame("tic_tac_toe"), PgxGame("gardner_chess"), OpenSpielGame("chess")):
        for other in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
            assert type(other) is type(game) and other.title() == game.title()


@pytest.mark.parametrize(
    ("fen", "sentence"),
    [
        ("k7/8/8/8/8/8/8/RK6 b", "Check."),
        ("k7/2Q5/8/8/8/8/8/1K6 b", "Stalemate."),
        ("k7/8/8/8/8/8/8/NK6 b", "Neither side can mate."),
    ],
)
def test_checks_and_endings_are_named(fen, sentence):
    game = ChessGame()
    assert commentary(Referee(game, 1).board_of(game.with_position(fen))) == sentence


@pytest.mark.slow
def test_black_plays_from_a_fen_on_a_turned_board_and_saves_a_pgn(cli, tmp_path):
    model, fen = save_stand_in("chess.pkl", CHESS), "6k1/8/8/8/8/8/1p3PPP/6K1 b - - 0 40"
    flags = ("--position", fen, "--num-simulations", 0, "--save", "game.pgn")
    out = cli("play", model, *flags, typed="b3\nb1=R\n").success()
    assert "    h  g  f  e  d  c  b  a" in out and "Checkmate." in out
    with (tmp_path / "game.pgn").open() as file:
        saved = chess.pgn.read_game(file)
    assert str(saved.mainline_moves()) == "40... b1=R#" and saved.headers["Result"] == "0-1"
    found = cli("analyze", model, "--position", fen, "--num-simulations", 200, "--json").success()
    assert json.loads(found)["move"] in ("b1=Q#", "b1=R#")


def test_a_pgn_with_comments_and_variations_gives_python_chess_s_main_lines(tmp_path):
    generator, games = random.Random(0), [chess.pgn.Game() for _ in range(4)]
    games[1].setup("r3k2r/pPpp1ppp/8/8/8/8/PpPP1PPP/R3K2R b KQkq - 3 20")
    for node in games:
        node.headers["Result"] = "1/2-1/2"
        for _ in range(24):
            main, *others = generator.sample(list(node.board().legal_moves) * 2, 2)
            after = node.add_variation(main, comment="[%clk 0:03:00] 1. e4 (so", nags=[1, 14])
            node.add_variation(others[0], comment="or 1-0")
            node = after
    (tmp_path / "club.pgn").write_text("\n\n".join(map(str, games)))
    read = paxzero.read_games(tmp_path / "club.pgn", CHESS)
    assert [list(game.moves) for game in read] == [[n.san() for n in g.mainline()] for g in games]
