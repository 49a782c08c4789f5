"""What an agent's games against itself say about the game: its balance, length and depth."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.intervals import Estimate
from paxzero.arena.matches import Game
from paxzero.arena.repeats import line_of
from paxzero.experiments.balance import Balance, Length, measure_balance, measure_length
from paxzero.experiments.first_moves import FirstMove, are_alike, names_of, study_first_moves
from paxzero.experiments.ranking import Matches
from paxzero.experiments.skill import doubt_about_the_agent, gain_per_doubling
from paxzero.experiments.unused_actions import unplayed_actions, unused_actions
from paxzero.experiments.varied_games import VariedGames, play_varied_games
from paxzero.notation.history import History
from paxzero.storage.models import Model

_STEP = 4  # between the depths of search that are compared
SIGN_OF_A_RESULT = {"win": 1, "draw": 0, "loss": -1}


class Sample(NamedTuple):
    """A game to replay."""

    history: History
    turning_point: int | None  # after this many moves, the outlook had changed the most


class Insights(NamedTuple):
    """About the game of one model."""

    model: Model
    balance: Balance
    by_depth: list[Balance]
    length: Length
    openings: list[FirstMove]
    proven: str | None
    unused_actions: list[str]
    num_unplayed_actions: int  # with those that had too few chances to be called unused
    gain_per_doubling: Estimate  # in Elo or, in a game for one, in points
    warnings: list[str]
    games: list[Game]
    samples: list[Sample]

    def as_dict(self) -> dict[str, Any]:
        """As `insights --json` prints it."""
        return {
            "model": str(self.model.source),
            "game": self.model.blueprint.describe_game(),
            **self.balance.as_dict(),
            "by_depth": [balance.as_dict() for balance in self.by_depth],
            "length": self.length._asdict(),
            "openings": [move._asdict() for move in self.openings],
            "proven": self.proven,
            "move_cap": int(self.model.env.max_num_steps()),
            "unused_actions": self.unused_actions,
            "num_unplayed_actions": self.num_unplayed_actions,
            "gain_per_doubling": self.gain_per_doubling._asdict(),
            "warnings": self.warnings,
        }


def gather_insights(model: Model, matches: Matches) -> Insights:
    """The deepest of its three searches plays half as many games as the others."""
    count, usual = matches.num_games, max(matches.num_simulations, 1)
    shallow, deep, half = max(usual // _STEP, 1), usual * _STEP, -(-count // 2)
    played = {
        simulations: play_varied_games(model, simulations, num_games, matches)
        for simulations, num_games in {shallow: count, usual: count, deep: half}.items()
    }
    balance = {simulations: measure_balance(games) for simulations, games in played.items()}
    openings, proven = study_first_moves(model)
    unused = unused_actions(played[usual], list(played.values()))
    good_openings = names_of([move for move in openings if are_alike(model.env, move, openings[0])])
    # An odd number of games between two would give one of them more turns in the better seat.
    num_seats = len(balance[usual].seats)
    side_matches = matches._replace(num_games=half + -half % num_seats)
    warnings = (
        doubt_about_the_agent(model, shallow, side_matches),
        _doubt_about_the_balance([balance[usual], balance[deep]], proven),
    )
    return Insights(
        model,
        balance[usual],
        list(balance.values()),
        measure_length(played[usual].games),
        openings,
        proven,
        [name for name in unused if name not in good_openings],
        len(unplayed_actions(played[usual])),
        gain_per_doubling(model, balance[shallow], balance[deep], side_matches),
        [warning for warning in warnings if warning],
        played[usual].games,
        _samples(played[usual]),
    )


def _doubt_about_the_balance(depths: Sequence[Balance], proven: str | None) -> str | None:
    """A warning, if the games disagree with the proof or, at the two depths, with each other."""
    usual, deep = depths
    if proven:
        sign = SIGN_OF_A_RESULT[proven]
        agrees = sign * (usual.seats[0].mean - 0.5) > 0 if sign else not any(usual.sides())
        return (
            None
            if agrees
            else "The agent's games did not go as best play would, so their figures tell of its "
            "mistakes as well as of the game."
        )
    if any(a.high < b.low or b.high < a.low for a, b in zip(usual.seats, deep.seats, strict=True)):
        return "The scores still move as the search deepens, so a stronger agent may find others."
    return None


def _samples(played: VariedGames) -> list[Sample]:
    """Up to four distinct games, with as many different results as there are."""
    games = list({line_of(game.history): game for game in played.games}.values())
    first_with = {tuple(np.sign(game.totals())): game.number for game in reversed(games)}
    games.sort(key=lambda game: game.number not in first_with.values())
    samples = []
    for history in (game.history for game in games[:4]):
        plies = [ply for ply, board in enumerate(history) if id(board) in played.opinions]
        swings = np.abs(np.diff([played.opinions[id(history[ply])].outlook for ply in plies]))
        has_turned = len(swings) and swings.max() > 0.2
        samples.append(Sample(history, plies[swings.argmax() + 1] if has_turned else None))
    return samples
