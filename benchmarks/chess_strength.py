"""How well does a model play chess: against random moves, Stockfish and rated puzzles?

random     the network alone against random moves
stockfish  a ladder of Stockfish's UCI_Elo, at 20,000 nodes, with the Elo that all its games give
gardner    Gardner's minichess against Fairy-Stockfish, whose levels are its nodes
puzzles    the share solved at each rating, from a CSV file in the form of Lichess's
"""

import argparse
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import brentq

import paxzero
from benchmarks import Rows
from benchmarks.judges import engines
from benchmarks.judges.chess_puzzles import read_puzzles, solve_puzzles
from benchmarks.shared.training import add_training_options, trained
from paxzero.arena.intervals import bounded_mean
from paxzero.arena.matches import play_games
from paxzero.arena.openings import random_openings
from paxzero.arena.players import Player, RandomPlayer, SearchPlayer
from paxzero.base.errors import UserError
from paxzero.cli.arena import with_progress
from paxzero.models.loading import Model
from paxzero.notation.history import History
from paxzero.notation.referee import Referee
from paxzero.study.playouts import GameRunner

_ELO_LEVELS = (1350, 1600, 1850, 2100, 2350, 2600, 2850)
_NODE_LEVELS = (1000, 10_000, 100_000)
_STOCKFISH_NODES = 20_000
_OPENING_MOVES, _DRAWN_FOR_EACH_OPENING, _NODES_TO_JUDGE = 4, 6, 5000
_RATINGS_IN_A_ROW = 200


def balanced_openings(model: Model, program: str, options: argparse.Namespace) -> list[History]:
    """Of many random openings, those that the engine finds nearest to even. No model has a say."""
    count, generator = -(-options.match_games // 2), np.random.default_rng(options.match_seed)
    wanted = _DRAWN_FOR_EACH_OPENING * count
    lines, _ = random_openings(GameRunner(model.env), wanted, _OPENING_MOVES, generator)
    referee = Referee(model.env, 256)
    boards = [[referee.start] * wanted]
    for actions in lines.T.tolist():
        boards.append(referee.play(boards[-1], actions))
    openings = list(zip(*boards, strict=True))
    with contextlib.ExitStack() as running:
        judge = engines.uci_player(program, model.env, running, nodes=_NODES_TO_JUDGE)
        leads = [abs(judge.consult(opening).centipawns or 0) for opening in openings]
    return [openings[index] for index in np.argsort(leads, kind="stable")[:count]]


def match(
    model: Model, opponent: Player, openings: Sequence[History] | None, options: argparse.Namespace
) -> tuple[np.ndarray, dict[str, Any]]:
    """Our points [openings, 2], and a row. Each opening is played once with each colour."""
    players = [SearchPlayer(str(model.source), model.agent, options.simulations), opponent]
    count = options.match_games + options.match_games % 2
    playing = play_games(model.env, players, count, options.match_seed, openings=openings)
    points, lengths, forfeits = np.zeros(count), [], 0
    for game in with_progress(playing, count):
        points[game.number] = game.points()
        lengths.append(len(game.history) - 1)
        forfeits += game.concession is not None
    return points.reshape(-1, 2), {
        "opponent": opponent.name,
        **{
            name: int((points == n).sum())
            for name, n in (("wins", 1), ("draws", 0.5), ("losses", 0))
        },
        "score": round(100 * float(points.mean()), 1),
        "mean_plies": round(np.mean(lengths)),
        "wins_by_illegal_moves": forfeits,
    }


def elo(levels: Sequence[int], points: np.ndarray) -> dict[str, int | None]:
    """The rating that is expected to make `points` [levels, openings, 2], and its 95% interval.

    Games that share an opening count as one sample. No rating fits a score of 0% or 100%.
    """

    def rating(score: float) -> int | None:
        def surplus(elo: float) -> float:
            return float(np.mean(1 / (1 + 10 ** ((np.array(levels) - elo) / 400)))) - score

        return round(brentq(surplus, -10_000, 10_000)) if 0 < score < 1 else None

    scores = bounded_mean(points.mean((0, 2)), points.shape[1])
    return dict(zip(("elo", "elo_low", "elo_high"), map(rating, scores), strict=True))


def against_random(model: Model, options: argparse.Namespace) -> Rows:
    yield match(model, RandomPlayer(), None, options)[1]


def against_stockfish(model: Model, options: argparse.Namespace) -> Rows:
    openings, results = balanced_openings(model, "stockfish", options), {}
    for level in options.levels or _ELO_LEVELS:
        settings = {"nodes": _STOCKFISH_NODES, "UCI_LimitStrength": "true", "UCI_Elo": level}
        with contextlib.ExitStack() as running:
            opponent = engines.over_uci("stockfish", model.env, running, **settings)
            results[level], row = match(model, opponent, openings, options)
        yield row | elo([level], results[level][None])
        if row["score"] < 50 and not options.levels:
            break
    if len(results) > 1:
        yield {"opponent": "all of these", **elo(list(results), np.stack(list(results.values())))}


def against_fairy_stockfish(model: Model, options: argparse.Namespace) -> Rows:
    openings = balanced_openings(model, "fairy-stockfish", options)
    for level in options.levels or _NODE_LEVELS:
        with contextlib.ExitStack() as running:
            opponent = engines.over_uci("fairy-stockfish", model.env, running, nodes=level)
            points, row = match(model, opponent, openings, options)
        _, low, high = bounded_mean(points.mean(1), len(points))
        yield row | {"score_low": round(100 * low, 1), "score_high": round(100 * high, 1)}
        if row["score"] < 50 and not options.levels:
            break


def on_puzzles(model: Model, options: argparse.Namespace) -> Rows:
    puzzles = read_puzzles(options.puzzles)[:: options.every]
    solved = solve_puzzles(model, puzzles, options.simulations)
    lowest = (
        np.array([puzzle.rating for puzzle in puzzles]) // _RATINGS_IN_A_ROW * _RATINGS_IN_A_ROW
    )
    groups = {f"{n}-{n + _RATINGS_IN_A_ROW - 1}": solved[lowest == n] for n in np.unique(lowest)}
    for ratings, group in (groups | {"all": solved}).items():
        yield {"ratings": ratings, "puzzles": len(group), "solved": round(100 * group.mean(), 1)}


_CHESS, _GARDNER = "games.chess.ChessGame", "games.chess.GardnerChess"
# The game, its minutes of training, our simulations, and the program that it needs
_TESTS: dict[str, tuple[Callable[..., Rows], str, float, int, str | None]] = {
    "random": (against_random, _CHESS, 10, 0, None),
    "stockfish": (against_stockfish, _CHESS, 60, 800, "stockfish"),
    "gardner": (against_fairy_stockfish, _GARDNER, 10, 800, "fairy-stockfish"),
    "puzzles": (on_puzzles, _CHESS, 60, 800, None),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("test", choices=_TESTS)
    parser.add_argument("--models", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--simulations", type=int, help="ours; 0 against random moves, else 800")
    parser.add_argument(
        "--levels", type=int, nargs="+", help="by default it climbs until it scores under 50%%"
    )
    parser.add_argument("--match-games", type=int, default=100)
    parser.add_argument("--match-seed", type=int, default=0)
    parser.add_argument("--puzzles", type=Path, help="with the columns FEN, Moves and Rating")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth puzzle")
    add_training_options(parser, minutes=None)


def measure(options: argparse.Namespace) -> Rows:
    test, game, minutes, simulations, program = _TESTS[options.test]
    if program:
        engines.find_program(program)  # now, and not after an hour of training
    if test is on_puzzles:
        if not options.puzzles:
            raise UserError("Name the file with --puzzles.")
        read_puzzles(options.puzzles)
    if min(options.match_games, options.every) < 1:
        raise UserError("--match-games and --every must be 1 or more.")
    if options.models and options.training_flags:
        raise UserError(f"--models trains nothing, so {options.training_flags[0]} has no use.")
    options.simulations = simulations if options.simulations is None else options.simulations
    models = [paxzero.open_model(path, game=game) for path in options.models or ()]
    for model in models or [trained(game, options.minutes or minutes, options)]:
        for row in test(model, options):
            yield {"model": str(model.source), "simulations": options.simulations, **row}
