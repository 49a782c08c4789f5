"""Does an Othello model, which keeps few discs, lose them all to a player who grabs?"""

import argparse
import contextlib
from pathlib import Path

import paxzero
from benchmarks import Rows
from benchmarks.judges.engines import OpenSpielPlayer, Setup
from benchmarks.judges.greedy_othello import GreedyPlayer, discs
from games.othello import OthelloGame
from paxzero.arena.matches import play_games
from paxzero.arena.players import Player, SearchPlayer


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, nargs="?", default=OthelloGame().shipped_model())
    parser.add_argument("--simulations", type=int, default=64)
    parser.add_argument("--rollouts", type=int, help="play OpenSpiel's MCTS instead")
    parser.add_argument("--match-games", type=int, default=512)


def measure(options: argparse.Namespace) -> Rows:
    model = paxzero.open_model(options.model, game="games.othello.OthelloGame")
    with contextlib.ExitStack() as running:
        opponent: Player = GreedyPlayer()
        if options.rollouts:
            opponent = OpenSpielPlayer("othello", Setup(model.env, options.rollouts, running))
        players = [SearchPlayer("model", model.agent, options.simulations), opponent]
        games = list(play_games(model.env, players, options.match_games, seed=0))
    not_won = [game for game in games if game.points() < 1]
    yield {
        "opponent": opponent.name,
        "games": len(games),
        "wins": len(games) - len(not_won),
        "wiped_out": sum(not all(discs(game.history[-1])) for game in not_won),
    }
