"""How does a model fare against the levels of an outside engine?"""

import argparse
import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import paxzero
from benchmarks import Rows
from benchmarks.judges import engines
from benchmarks.judges.engines import OpenSpielPlayer, Setup
from benchmarks.shared.training import add_training_options, trained
from paxzero.analysis.analyst import Analyst
from paxzero.arena.matches import play_games
from paxzero.arena.openings import random_openings
from paxzero.arena.players import Concession, Player, SearchPlayer
from paxzero.arena.standings import sum_up
from paxzero.base.errors import UserError
from paxzero.cli.arena import with_progress
from paxzero.models.loading import Model
from paxzero.study.playouts import GameRunner


class Ladder(NamedTuple):
    """A game, how it is trained and searched, and the levels of its opponent."""

    game: str
    minutes: float
    num_simulations: int
    opponent: Callable[[Setup], Player]
    levels: tuple[int, ...] = (10_000,)
    program: str | None = None
    flags: tuple[str, ...] = ()


_GO, _OTHELLO = "games.go.Go9x9", "games.othello.OthelloGame"
LADDERS = {
    "gnugo": Ladder(_GO, 60, 800, engines.gnu_go, (10,), "gnugo"),
    "katago": Ladder(_GO, 60, 800, engines.katago, (1, 10, 100), "katago"),
    "grhino": Ladder(_OTHELLO, 10, 800, engines.grhino, (1, 2, 3, 4, 5), "gtp-rhino"),
    "stockfish": Ladder(
        "examples.breakthrough.Breakthrough",
        3,
        800,
        engines.fairy_stockfish,
        (1000, 10_000, 100_000),
        "fairy-stockfish",
    ),
    "othello": Ladder(_OTHELLO, 10, 64, partial(OpenSpielPlayer, "othello")),
    "hex": Ladder("games.hex.HexGame", 10, 64, partial(OpenSpielPlayer, "hex(board_size=7)")),
    "gomoku": Ladder("games.gomoku.GomokuGame", 10, 64, partial(OpenSpielPlayer, "gomoku(size=9)")),
    "kalah": Ladder("games.kalah.KalahGame", 10, 64, partial(OpenSpielPlayer, "mancala")),
    "breakthrough": Ladder(
        "games.open_spiel_adapter.OpenSpielGame",
        10,
        64,
        partial(OpenSpielPlayer, "breakthrough(rows=6,columns=6)"),
        flags=("--game-args", "name=breakthrough,rows=6,columns=6"),
    ),
}
_DRAWN_FOR_EACH_OPENING, _SIMULATIONS_TO_JUDGE = 4, 32


def balanced_openings(model: Model, count: int, seed: int) -> np.ndarray:
    """int[count, moves]: of many random openings, those that the model finds nearest to even."""
    wanted = _DRAWN_FOR_EACH_OPENING * count
    lines, _ = random_openings(GameRunner(model.env), wanted, None, np.random.default_rng(seed))
    analyst = Analyst(model, _SIMULATIONS_TO_JUDGE, wanted)
    boards = [analyst.referee.start] * wanted
    for actions in lines.T.tolist():
        boards = analyst.referee.play(boards, actions)
    return lines[np.argsort([abs(found.value) for found in analyst.analyze(boards)])[:count]]


def climb(ladder: Ladder, model: Model, options: argparse.Namespace) -> Rows:
    """A match at each level. Each opening is played once with each colour."""
    simulations = ladder.num_simulations if options.simulations is None else options.simulations
    lines = balanced_openings(model, -(-options.match_games // 2), options.match_seed)

    def match(level: int) -> dict[str, Any]:
        with contextlib.ExitStack() as running:
            opponent = ladder.opponent(Setup(model.env, level, running, options.katago_network))
            players = [SearchPlayer(str(model.source), model.agent, simulations), opponent]
            playing = play_games(
                model.env, players, options.match_games, options.match_seed, lines=lines
            )
            games = list(with_progress(playing, options.match_games))
        (pair,) = sum_up(players, games).pairs
        won = [game for game in games if game.points() == 1]
        conceded = [game.concession for game in won if game.concession is not None]
        return {
            "model": str(model.source),
            "simulations": simulations,
            "opponent": opponent.name,
            **{name: getattr(pair, name) for name in ("wins", "draws", "losses", "distinct_games")},
            "wins_moving_first": sum(game.number % 2 == 0 for game in won),
            "wins_by_resignation": conceded.count(Concession()),
            "wins_by_illegal_moves": len(conceded) - conceded.count(Concession()),
            # An engine does not know that the board is then scored as it stands.
            "wins_at_the_move_cap": sum(len(g.history) > model.env.max_num_steps() for g in won),
        }

    return map(match, options.levels or ladder.levels)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ladder", choices=LADDERS)
    parser.add_argument("--models", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--simulations", type=int, help="ours; by default the ladder's")
    parser.add_argument("--levels", type=int, nargs="+", help="by default the ladder's")
    parser.add_argument("--katago-network", type=Path, help="such as g170's b6c96")
    parser.add_argument("--match-games", type=int, default=100)
    parser.add_argument("--match-seed", type=int, default=0)
    add_training_options(parser, minutes=None)


def measure(options: argparse.Namespace) -> Rows:
    ladder = LADDERS[options.ladder]
    if ladder.program:
        engines.find_program(ladder.program)  # now, and not after an hour of training
    if options.ladder == "katago" and not options.katago_network:
        raise UserError("KataGo needs --katago-network.")
    if options.models and options.training_flags:
        raise UserError(f"--models trains nothing, so {options.training_flags[0]} has no use.")
    models = [paxzero.open_model(path, game=ladder.game) for path in options.models or ()]
    minutes = options.minutes or ladder.minutes
    for model in models or [trained(ladder.game, minutes, options, *ladder.flags)]:
        yield from climb(ladder, model, options)
