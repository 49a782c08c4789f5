"""How well is a game with dice, or for one or three players, learned?"""

import argparse
from pathlib import Path
from typing import Any

import jax
import numpy as np

import paxzero
from benchmarks import Rows
from benchmarks.judges import pig_solver
from benchmarks.judges.gnubg_player import GnubgPlayer
from benchmarks.shared.training import add_training_options, trained
from paxzero.arena.matches import play_games
from paxzero.arena.players import Player, SearchPlayer
from paxzero.arena.standings import Standings, sum_up
from paxzero.backend.lanes import Lanes
from paxzero.cli.arena import with_progress
from paxzero.game.positions import start_positions
from paxzero.models.loading import Model
from paxzero.search.puct import puct_search

# The game, its minutes of training, and the games to judge it by
GAMES = {
    "pig": ("games.pig.PigGame", 2, 0),
    "2048": ("games.game_2048.Game2048", 10, 100),
    "backgammon": ("games.backgammon.BackgammonGame", 60, 1000),
    "chinese_checkers": ("games.chinese_checkers.ChineseCheckersGame", 10, 102),
}
_BATCH = 2048


def where_it_holds(model: Model, seat: int, num_simulations: int) -> np.ndarray:
    """bool[goal, goal, goal]: the agent's choice in every position of Pig."""
    goal, start = model.env.goal, jax.device_get(start_positions(model.env, _BATCH))
    search = Lanes(lambda a, batch: puct_search(a.eval(), batch, num_simulations).action, _BATCH)
    own, _, at_stake = np.indices(holds_shape := (goal,) * 3)
    places = np.argwhere((own + at_stake < goal) & (at_stake > 0)).astype(np.int32)
    holds, seats = np.zeros(holds_shape, bool), np.full(_BATCH, seat, np.int8)
    for first in range(0, len(places), _BATCH):
        batch = np.resize(places[first : first + _BATCH], (_BATCH, 3))
        env = start.env.replace(points=batch[:, :2], at_stake=batch[:, 2], player=seats)
        positions = start._replace(env=env, past=start.past._replace(turn=seats))
        holds[tuple(batch.T)] = search(model.agent, positions) == 1
    return holds


def judge_pig(model: Model, num_simulations: int) -> dict[str, Any]:
    """Its exact win chance against perfect play, over both seats."""
    _, perfect = pig_solver.solve(model.env.goal)
    first, second = (where_it_holds(model, seat, num_simulations) for seat in (0, 1))
    lead = pig_solver.first_player_s_chance(first, perfect) - pig_solver.first_player_s_chance(
        perfect, second
    )
    return {"win_chance": round(50 + 50 * lead, 2)}


def judge(name: str, model: Model, num_games: int, num_simulations: int) -> dict[str, Any]:
    """By the game's own measure."""

    def match(*others: Player) -> Standings:
        players = [SearchPlayer("agent", model.agent, num_simulations), *others]
        return sum_up(
            players, with_progress(play_games(model.env, players, num_games, 0), num_games)
        )

    if name == "pig":
        return judge_pig(model, num_simulations)
    if name == "2048":
        return dict(zip(("mean_score", "low", "high"), map(round, match().ratings[0]), strict=True))
    if name == "chinese_checkers":
        standings = match(*(SearchPlayer(f"rollout {i}", None, 1000) for i in (1, 2)))
    else:
        with GnubgPlayer() as gnubg:
            standings = match(gnubg)
    return {"games": num_games, "percent_won": round(100 * standings.won[0], 1)}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=GAMES)
    parser.add_argument("--model", type=Path, help="measure this, and train nothing")
    parser.add_argument("--match-games", type=int, help="by default the game's own number")
    parser.add_argument("--simulations", type=int, nargs="+", default=[32])
    add_training_options(parser, minutes=None)


def measure(options: argparse.Namespace) -> Rows:
    game, minutes, num_games = GAMES[options.name]
    if options.model:
        model = paxzero.open_model(options.model, game=game)
    else:
        model = trained(game, options.minutes or minutes, options)
    for count in options.simulations:
        result = judge(options.name, model, options.match_games or num_games, count)
        yield {"game": game, "simulations": count, **result}
