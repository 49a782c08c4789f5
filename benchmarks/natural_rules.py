"""Does a game with natural rules train as well as its twin that was numbered by hand?

`shut_the_box` has no twin: its mean score is worked out exactly, and compared with the best.
"""

import argparse
import copy
import random
from pathlib import Path
from typing import Any

import paxzero
from benchmarks import Rows
from benchmarks.judges import shut_the_box_solver as solver
from benchmarks.shared.matches import add_match_options
from benchmarks.shared.training import (
    THIS_CHECKOUT,
    add_training_options,
    positions_played,
    trained,
)
from paxzero.base.classes import import_class
from paxzero.models.loading import Model

TWINS = {"draughts": "Draughts", "quoridor": "Quoridor", "onitama": "Onitama"}
SHUT_THE_BOX = "examples.natural.shut_the_box.ShutTheBox"
_OPENING_MOVES, _MOST_MOVES = 2, 300


def best_moves(model: Model, games: list[Any], num_simulations: int) -> list[Any]:
    """What each game's `play` takes."""
    return [a.action for a in paxzero.analyze_many(model, games, num_simulations)] if games else []


def twin_s_moves(model: Model, games: list[Any], num_simulations: int) -> list[Any]:
    """The natural `games`' moves, each of which may take the twin several actions."""
    twins = [import_class(model.blueprint.game)() for _ in games]
    for twin, game in zip(twins, games, strict=True):
        twin.take_up(copy.deepcopy(game))
    while moving := [twin for twin in twins if twin.move is None]:
        for twin, action in zip(moving, best_moves(model, moving, num_simulations), strict=True):
            twin.play(action)
    return [twin.move for twin in twins]


def match(natural: Model, twin: Model, num_games: int, num_simulations: int) -> dict[str, float]:
    """Each random opening is played from both sides. A game that drags on is a draw."""
    random.seed(0)
    games = []
    for _ in range(num_games // 2):
        game = import_class(natural.blueprint.game)()
        for _ in range(_OPENING_MOVES):
            game.play(random.choice(sorted(game.legal_moves())))
        games += [(game, 0), (copy.deepcopy(game), 1)]
    for _ in range(_MOST_MOVES):
        going = [(game, seat) for game, seat in games if game.result() is None]
        ours = [game for game, seat in going if game.current_player() == seat]
        theirs = [game for game, seat in going if game.current_player() != seat]
        moves = best_moves(natural, ours, num_simulations)
        moves += twin_s_moves(twin, theirs, num_simulations)
        for game, move in zip(ours + theirs, moves, strict=True):
            game.play(move)
    results = [(game.result() or (0, 0))[seat] for game, seat in games]
    counts = {name: results.count(n) for name, n in (("wins", 1), ("draws", 0), ("losses", -1))}
    return {"score": round(50 + 50 * sum(results) / len(results), 1), **counts}


def shortfall(model: Model, num_simulations: int) -> dict[str, float]:
    """Of the mean score in Shut the Box, from the model's move in every position."""
    tiles = frozenset(range(1, 10))
    positions = [(s, t) for s in solver.subsets(tiles) for t in solver.ODDS if solver.choices(s, t)]
    games = [import_class(SHUT_THE_BOX)() for _ in positions]
    for game, (left, total) in zip(games, positions, strict=True):
        game.open, game.total, game.score = set(left), total, sum(tiles - left)
    moves = map(frozenset, best_moves(model, games, num_simulations))
    ours = solver.mean_score(tiles, dict(zip(positions, moves, strict=True)))
    best = solver.mean_score(tiles)
    return {
        "mean": round(ours, 3),
        "best": round(best, 3),
        "percent_short": round(100 - 100 * ours / best, 3),
    }


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="+", choices=[*TWINS, "shut_the_box"])
    parser.add_argument(
        "--baseline", type=Path, default=THIS_CHECKOUT, help="the checkout that trains the twins"
    )
    add_training_options(parser, minutes=None)
    add_match_options(parser, num_games=100)


def measure(options: argparse.Namespace) -> Rows:
    for name in options.games:
        if name not in TWINS:
            model = trained(SHUT_THE_BOX, options.minutes or 1, options)
            for count in (0, options.simulations):
                yield {"game": name, "simulations": count, **shortfall(model, count)}
            continue
        minutes, twin_class = options.minutes or 3, f"benchmarks.twins.{name}.Numbered{TWINS[name]}"
        ours = trained(f"examples.natural.{name}.{TWINS[name]}", minutes, options)
        twin = trained(twin_class, minutes, options, checkout=options.baseline)
        yield {
            "game": name,
            **match(ours, twin, options.match_games, options.simulations),
            "positions": positions_played(ours),
            "twin_positions": positions_played(twin),
        }
