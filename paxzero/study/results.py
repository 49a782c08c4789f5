"""Tells a game that is simply won or lost from one whose margins matter, whatever its units."""

import copy

import numpy as np

from paxzero.game.compiled_game import WIN_OR_LOSE_MARK, Enviroment, game_type
from paxzero.study.playouts import GameRunner

_NUM_GAMES = 32
_ROUNDING = 1e-4


def with_results_judged(env: Enviroment) -> Enviroment:
    """The game, marked as win-or-lose if every winner of some random games gets the highest result.

    Results of 1 and 0, or of 100 and 0, then train as 1 and -1 do. If no random game has a winner,
    a range of up to ±1 is taken to be for wins, and a wider one for scores.
    """
    game = game_type(env)
    # The results of three or more are not centred, so 100 and 101 need the fine steps of scores.
    are_far_apart = game.highest - game.lowest >= game.scale / 2
    if game.num_players == 1 or not game.is_scored or not are_far_apart:
        return env
    runner = GameRunner(env)
    games = runner.play_fixed_games(range(min(_NUM_GAMES, runner.num_games)), runner.most_moves)
    totals = games.totals()[games.reached & games.facts.terminated]
    if game.num_players == 2:
        totals = np.hstack([totals, -totals])
    best, second = np.sort(totals, 1)[:, ::-1][:, :2].T
    of_winners = best[best > second + _ROUNDING]
    highest = 1 if game.num_players == 2 else game.highest / game.scale
    is_always_highest = np.allclose(of_winners, highest, atol=_ROUNDING)
    if not (is_always_highest if len(of_winners) else game.scale <= 1):
        return env
    marked = copy.copy(env)
    object.__setattr__(marked, WIN_OR_LOSE_MARK, True)  # since a pax module is frozen
    return marked
