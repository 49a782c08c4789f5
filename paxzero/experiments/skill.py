"""What a deeper search gains, and whether the agent has any skill to speak of."""

import math
import statistics

from paxzero.arena.intervals import Estimate, difference
from paxzero.arena.matches import count_games
from paxzero.arena.players import RandomPlayer, SearchPlayer
from paxzero.arena.standings import sum_up
from paxzero.base.plurals import counted
from paxzero.experiments.balance import Balance
from paxzero.experiments.ranking import Matches
from paxzero.game.compiled_game import game_type
from paxzero.models.loading import Model

_WEAK = 0.7  # a score against random moves


def gain_per_doubling(model: Model, shallow: Balance, deep: Balance, matches: Matches) -> Estimate:
    """In Elo, from a match between the two depths. In a game for one, in points."""
    game, doublings = game_type(model.env), math.log2(deep.simulations / shallow.simulations)
    if game.num_players == 1:
        lead, unit = difference(deep.seats[0], shallow.seats[0]), game.highest - game.lowest
    else:
        players = [SearchPlayer("", model.agent, depth.simulations) for depth in (deep, shallow)]
        matches.progress.begin("A deep search against a shallow one", matches.num_games)
        # Each of two players is half of the difference away from their mean.
        lead, unit = Estimate(*sum_up(players, matches.play(model, players)).ratings[0]), 2
    return Estimate(*(number * unit / doublings for number in lead))


def doubt_about_the_agent(model: Model, simulations: int, matches: Matches) -> str | None:
    """A warning, if it does not do well against random moves."""
    players = [SearchPlayer("", model.agent, simulations), RandomPlayer()]
    matches.progress.begin("Against random moves", count_games(model.env, 2, matches.num_games))
    games = matches.play(model, players, opening_moves=0)
    if game_type(model.env).num_players == 1:
        agent, random = sum_up(players, games).ratings
        if agent.elo > random.elo_high:
            return None
        finding = "did not score clearly more than random moves"
    else:
        if (score := statistics.fmean(game.points() for game in games)) >= _WEAK:
            return None
        finding = f"scored only {score:.0%} against random moves"
    return (
        f"In {counted(matches.num_games, 'game')} at {counted(simulations, 'simulation')}, the "
        f"agent {finding}. It may need more training, unless skill counts for little in this game."
    )
