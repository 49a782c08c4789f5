"""The rules and notation of chess, against published counts, python-chess and Fairy-Stockfish."""

import re
import shutil
import subprocess

import chess
import jax
import numpy as np
import pytest

from games.chess import START, ChessGame, GardnerChess, LosAlamosChess
from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError

BATCH = 64
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
# The counts are those of the Chess Programming Wiki's "Perft Results".
PERFT = {
    START: [20, 400, 8902, 197281],
    KIWIPETE: [48, 2039, 97862],
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1": [14, 191, 2812, 43238],
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1": [6, 264, 9467, 422333],
    "r2q1rk1/pP1p2pp/Q4n2/bbp1p3/Np6/1B3NBn/pPPP1PPP/R3K2R b KQ - 0 1": [6, 264, 9467],
    "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8": [44, 1486, 62379],
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10": [46, 2079, 89890],
}


@jit
@jax.vmap
def _step(game, action):
    game, reward = game.step(action)
    return game, reward, ~game.invalid_actions()


def take(games, rows):
    return jax.tree.map(lambda leaf: leaf[rows], games)


def stack(games):
    return jax.tree.map(lambda *leaves: np.stack(leaves), *jax.device_get(games))


def step(games, actions):
    """The games, rewards and legal actions after any number of moves, with one compilation."""
    rows = np.resize(np.arange(len(actions)), (-(-len(actions) // BATCH), BATCH))
    parts = [_step(take(games, each), np.int32(actions)[each]) for each in rows]
    return jax.tree.map(lambda *leaves: np.concatenate(leaves)[: len(actions)], *parts)


def legal_in(game):
    return ~np.asarray(jax.jit(type(game).invalid_actions)(game))


def play(game, line):
    reward = 0
    for move in line.split():
        assert not game.is_terminated()
        game, reward, _ = take(step(stack([game]), [game.parse_action(move)]), 0)
    return game, reward


def perft(game, depth):
    games, legal = stack([game]), legal_in(game)[None]
    counts = [int(legal.sum())]
    while len(counts) < depth:
        parents, actions = np.nonzero(legal)
        games, _, legal = step(take(games, parents), actions)
        counts.append(int(legal.sum()))
    return counts


def random_games(starts, seed):
    """Each position of a game from each start: its number, game, legal actions, move and reward."""
    generator, numbers = np.random.default_rng(seed), np.arange(len(starts))
    games, legal = stack(starts), np.stack([legal_in(game) for game in starts])
    rewards = np.zeros(len(starts))
    while len(numbers):
        actions = np.argmax(legal * generator.random(legal.shape), 1)
        for row, number in enumerate(numbers):
            yield number, take(games, row), np.flatnonzero(legal[row]), actions[row], rewards[row]
        going = np.flatnonzero(~games.terminated)
        if len(numbers := numbers[going]):
            games, rewards, legal = step(take(games, going), actions[going])


@pytest.mark.parametrize("fen", PERFT)
def test_perft(fen):
    assert perft(ChessGame().with_position(fen), len(PERFT[fen])) == PERFT[fen]


def compare_with_python_chess(fens, seed, chess960=False):
    boards = [chess.Board(fen, chess960=chess960) for fen in fens]
    starts, endings = [ChessGame().with_position(fen) for fen in fens], set()
    for number, game, legal, action, reward in random_games(starts, seed):
        board = boards[number]
        assert game.position_text() == board.fen()
        ours = {game.format_uci(each): each for each in legal}
        moves = {board.parse_uci(name): each for name, each in ours.items()}
        assert set(moves) == set(board.legal_moves) and len(moves) == len(legal), board.fen()
        ends = {
            "mate": board.is_checkmate(),
            "stalemate": board.is_stalemate(),
            "material": board.is_insufficient_material(),
            "fifty": board.is_fifty_moves(),
            "repetition": board.is_repetition(),
        }
        assert (game.terminated, reward) == (any(ends.values()), ends["mate"]), board.fen()
        endings |= {name for name, holds in ends.items() if holds}
        if not game.terminated:
            move = next(move for move, each in moves.items() if each == action)
            assert game.format_action(action) == board.san(move)
            for text in (board.san(move), board.lan(move), move.uci()):
                assert game.parse_action(text) == action
            assert move.uci() in ours
            board.push(move)
    return endings


SHORT_ENDINGS = [
    "7k/8/5KQ1/8/8/8/8/8 w - - 80 60",
    "k7/2K5/8/8/8/8/8/1R4R1 w - - 80 60",
    "8/8/3nk3/3bp3/3BP3/3NK3/8/8 w - - 60 60",
    "k7/p1p5/P1P5/8/8/p1p5/P1P5/K7 w - - 0 60",
]


def test_random_games_agree_with_python_chess():
    endings = compare_with_python_chess([*PERFT, *SHORT_ENDINGS * 6], seed=0)
    assert endings == {"mate", "stalemate", "material", "fifty", "repetition"}


@pytest.mark.slow
def test_many_random_games_agree_with_python_chess():
    compare_with_python_chess([START] * 100 + [*PERFT] * 4, seed=1)


@pytest.mark.slow
def test_castling_from_any_squares_agrees_with_python_chess():
    rows = ["rk5r", "1r3kr1", "r5kr", "2rkr3", "4rk1r", "rkr5"]
    fens = [f"{row}/8/8/8/8/8/8/{row.upper()} w KQkq - 88 50" for row in rows]
    compare_with_python_chess(fens * 8, seed=0, chess960=True)


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/KPp4r/8/8/8/4k3 w - c6 0 2",  # both pawns would leave the king's rank
        "8/8/8/2pP4/1K6/8/8/4k3 w - c6 0 2",  # it takes the pawn that gives check
        "4b3/8/8/1Pp5/K7/8/8/4k3 w - c6 0 2",  # along the line of a pin
        "1r6/8/8/1PpP4/8/8/1K6/4k3 w - c6 0 2",  # one of two pawns is pinned
        "8/r5K1/8/1Pp5/8/8/8/4k3 w - c6 0 2",  # the double step uncovered a check
    ],
)
def test_en_passant_never_leaves_the_king_in_check(fen):
    game, board = ChessGame().with_position(fen), chess.Board(fen)
    ours = {game.format_uci(action) for action in np.flatnonzero(legal_in(game))}
    assert ours == {move.uci() for move in board.legal_moves}
    assert game.position_text() == board.fen()


def test_a_position_with_other_rights_is_no_repetition():
    there_and_back = "Nf3 Nf6 Ng1 Ng8 "
    assert play(ChessGame(), there_and_back * 2)[0].is_terminated()
    game, _ = play(ChessGame(), "Nf3 Nf6 " + "Rg1 Rg8 Rh1 Rh8 " * 2)
    assert not game.is_terminated()


def test_mate_on_the_hundredth_quiet_ply_wins():
    game = ChessGame().with_position("k7/8/1K6/8/8/8/8/7R w - - 99 80")
    for move, expected in (("Rh8#", 1), ("Rh7", 0)):
        after, reward = play(game, move)
        assert after.is_terminated() and reward == expected


def test_both_players_see_the_same_and_number_their_moves_alike():
    white = ChessGame().with_position(KIWIPETE)
    black = ChessGame().with_position(chess.Board(KIWIPETE).mirror().fen())
    np.testing.assert_array_equal(white.canonical_observation(), black.canonical_observation())
    np.testing.assert_array_equal(legal_in(white), legal_in(black))
    planes, cells = np.asarray(black.canonical_observation()), black.action_cells()
    assert cells.shape == (1858, 2) and cells[black.parse_action("Qxf3")].tolist() == [45, 21]
    assert planes.reshape(64, -1)[cells[legal_in(black), 0], :6].any(-1).all()


def capablanca():
    rows = "rnabqkbcnr/pppppppppp/10/10/10/10/PPPPPPPPPP/RNABQKBCNR"
    return ChessGame(f"{rows} w KQkq", {"A": "BN", "C": "RN"}, promotions="QCARBN")


def amazon():
    return ChessGame(START.replace("q", "a", 1).replace("Q", "A", 1), {"A": "QN"}, "ARBN")


@pytest.mark.skipif(not shutil.which("fairy-stockfish"), reason="fairy-stockfish is not installed")
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("gardner", GardnerChess),
        pytest.param("losalamos", LosAlamosChess, marks=pytest.mark.slow),
        pytest.param("capablanca", capablanca, marks=pytest.mark.slow),
        pytest.param("amazon", amazon, marks=pytest.mark.slow),
    ],
)
def test_variants_agree_with_fairy_stockfish(name, make):
    lines, commands, ours = (
        [[] for _ in range(12)],
        [f"setoption name UCI_Variant value {name}"],
        [],
    )
    for number, game, legal, action, _ in random_games([make()] * len(lines), seed=0):
        commands += [f"position startpos moves {' '.join(lines[number])}", "go perft 1"]
        ours.append({game.format_uci(each) for each in legal})
        lines[number].append(game.format_uci(action))
    script = "\n".join(["uci", *commands, "quit", ""])
    said = subprocess.run("fairy-stockfish", input=script, capture_output=True, text=True).stdout
    answers = said.split("Nodes searched")[:-1]
    assert ours == [set(re.findall(r"^(\w+): 1$", answer, re.MULTILINE)) for answer in answers]


# By letter: each leap, and how often it may be repeated
FAIRY_WAYS = {
    "k": [(0, 1, 1), (1, 1, 1)],
    "n": [(1, 2, 9)],
    "c": [(1, 3, 9), (0, 2, 1)],
    "r": [(0, 1, 9), (2, 2, 1)],
    "z": [(2, 3, 1), (1, 1, 9)],
}


def reach(pieces, file, rank):
    """The squares of a 6x7 board that a piece attacks, by walking there."""
    for a, b, most in FAIRY_WAYS[pieces[file, rank].lower()]:
        ways = {(x * i, y * j) for x, y in ((a, b), (b, a)) for i in (1, -1) for j in (1, -1)}
        for right, up in ways:
            for steps in range(1, most + 1):
                square = file + steps * right, rank + steps * up
                if square[0] in range(6) and square[1] in range(7):
                    yield square
                if square in pieces:
                    break


def moves_by_trial(fen):
    rows, turn = re.sub(r"\d", lambda gap: "." * int(gap[0]), fen).split()[:2]
    rows = enumerate(reversed(rows.split("/")))
    pieces = {(f, r): piece for r, row in rows for f, piece in enumerate(row) if piece != "."}
    mine = {square for square, piece in pieces.items() if piece.isupper() == (turn == "w")}
    for origin in mine:
        for target in set(reach(pieces, *origin)) - mine:
            after = {s: p for s, p in pieces.items() if s != origin} | {target: pieces[origin]}
            theirs = set(after) - mine - {target}
            king = next(s for s in set(after) - theirs if after[s] in "Kk")
            if not any(king in reach(after, *square) for square in theirs):
                yield "".join(f"{'abcdef'[f]}{r + 1}" for f, r in (origin, target))


@pytest.mark.slow
def test_riders_and_leapers_check_and_pin_as_trying_each_move_shows():
    pieces = {"N": "NN", "C": "CCD", "R": "RA", "Z": "ZB"}
    start = ChessGame("nrkcz1/6/6/6/6/6/NRKCZ1", pieces, promotions="R", double_step=False)
    for _, game, legal, _, _ in random_games([start] * 6, seed=0):
        assert {game.format_uci(each) for each in legal} == set(
            moves_by_trial(game.position_text())
        )


@pytest.mark.parametrize(
    ("text", "uci"),
    [
        *((text, "e1g1") for text in ("O-O", "0-0", "o-o", "e1g1", "e1h1", "E1G1")),
        *((text, "e5f7") for text in ("Nxf7", "Nf7!?", "nxf7", "♘xf7", "Ne5xf7", "e5-f7")),
        *((text, "d5e6") for text in ("dxe6", "de6", "d5xe6")),
    ],
)
def test_moves_as_people_write_them(text, uci):
    game = ChessGame().with_position(KIWIPETE)
    assert game.format_uci(game.parse_action(text)) == uci


def test_a_move_that_fits_two_pieces_names_both():
    with pytest.raises(UserError, match="could be Nfd2 or Nbd2"):
        play(ChessGame(), "d4 d5 Nf3 Nf6 Nd2")


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("hello", "not a FEN"),
        ("8/8/8/8/8/8/8/8 w", "one king"),
        ("k7/8/8/8/8/8/8/K6 w", "rank 1 has 7"),
        ("k7/8/8/8/8/8/8/K6P w", "pawn cannot"),
        ("k7/8/8/8/8/8/8/RK6 w", "Black is in check"),
        ("k7/8/8/8/8/8/8/K6Z w", "piece Z"),
        ("k4/5/5/5/K4 w", "5 files"),
        ("k7/8/8/8/8/8/8/K7 x", "w or b"),
    ],
)
def test_a_wrong_fen_is_refused_with_its_cause(fen, cause):
    with pytest.raises(ValueError, match=cause):
        ChessGame().with_position(fen)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start": "k3a/5/5/5/K3A"}, "Say how A moves"),
        ({"pieces": {"N": "X"}}, "no way to move"),
        ({"promotions": "K"}, "other than K and P"),
        ({"start": "k4/5/5/5/K4 b"}, "White to move"),
    ],
)
def test_arguments_that_make_no_game_are_refused(arguments, cause):
    with pytest.raises(UserError, match=cause):
        ChessGame(**arguments)
