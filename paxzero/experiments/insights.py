"""What an agent's games against itself say about the game: its balance, length and depth."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.matches import Game, play_games
from paxzero.arena.players import Player, RandomPlayer, SearchPlayer
from paxzero.arena.ratings import Rating
from paxzero.arena.standings import mean_with_interval, sum_up
from paxzero.base.game import game_type
from paxzero.boards.history import History
from paxzero.boards.notation import format_move
from paxzero.experiments.first_moves import FirstMove, study_first_moves
from paxzero.experiments.ranking import Matches
from paxzero.storage.models import Model

_STEP = 4  # between the depths of search that are compared
_VARIED_MOVES = 10
_NEARLY_AS_GOOD = 0.3  # of the visits of the best move
_WEAK = 0.7  # a score against random moves
_Z = 1.96


class Balance(NamedTuple):
    """At one depth of search."""

    simulations: int
    games: int
    seats: list[dict[str, float]]  # each one's `score` from 0 to 1, with `low` and `high`
    draws: float


class Sample(NamedTuple):
    """A game to replay."""

    history: History
    turning_point: int | None  # after this many moves, the outlook had changed the most


class Insights(NamedTuple):
    """About the game of one model."""

    model: Model
    balance: Balance
    by_depth: list[Balance]
    length: dict[str, float]
    openings: list[FirstMove]
    proven: str | None
    unused_actions: list[str]
    gain_per_doubling: Rating  # in Elo or, in a game for one, in points
    warnings: list[str]
    games: list[Game]
    samples: list[Sample]

    def as_dict(self) -> dict[str, Any]:
        """As `insights --json` prints it."""
        return {
            "model": str(self.model.source),
            "game": self.model.blueprint.describe_game(),
            **self.balance._asdict(),
            "by_depth": [balance._asdict() for balance in self.by_depth],
            "length": self.length,
            "openings": [move._asdict() for move in self.openings],
            "proven": self.proven,
            "unused_actions": self.unused_actions,
            "gain_per_doubling": dict(
                zip(("mean", "low", "high"), self.gain_per_doubling, strict=True)
            ),
            "warnings": self.warnings,
        }


class _VariedPlayer(SearchPlayer):
    """Early in a game it draws among the moves that the search likes nearly as well as its best."""

    def __init__(self, model: Model, num_simulations: int) -> None:
        super().__init__("agent", model.agent, num_simulations)
        self.outlooks: dict[int, float] = {}  # the first seat's value, by the id of a board

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        actions = []
        for game, result in zip(games, self.search(games, generator), strict=True):
            board, policy = game[-1], np.asarray(result.policy, float)
            value = (
                result.by_player[0]
                if len(result.by_player)
                else result.value * (-1) ** board.player
            )
            self.outlooks[id(board)] = float(value) + board.totals[0] / game_type(board.env).scale
            weights = policy * (policy >= _NEARLY_AS_GOOD * policy.max())
            varies = board.num_moves < _VARIED_MOVES and not len(board.chances)
            drawn = generator.choice(len(weights), p=weights / weights.sum())
            actions.append(int(drawn if varies else result.action))
        return actions


def gather_insights(model: Model, matches: Matches) -> Insights:
    """The deepest of its three searches plays half as many games as the others."""
    count, usual = matches.num_games, max(matches.num_simulations, 1)
    shallow, deep, half = max(usual // _STEP, 1), usual * _STEP, -(-count // 2)

    def play(players: Sequence[Player], num_games: int, openings: int | None) -> list[Game]:
        games = play_games(
            model.env, players, num_games, matches.seed, openings, paired=len(players) > 1
        )
        return sorted(matches.watch(games, num_games), key=lambda game: (game.table, game.number))

    player = _VariedPlayer(model, usual)
    games = play([player], count, 0)
    balance = _balance(usual, games)
    by_depth = [
        _balance(n, play([_VariedPlayer(model, n)], num_games, 0)) if n != usual else balance
        for n, num_games in {shallow: count, usual: count, deep: half}.items()
    ]
    weaker, stronger = (SearchPlayer("", model.agent, n) for n in (shallow, deep))
    gain = _lead([stronger, weaker], play([stronger, weaker], half, None))
    over_random = play([weaker, RandomPlayer()], half, 0)
    doublings = math.log2(deep / shallow)
    return Insights(
        model,
        balance,
        by_depth,
        _length(games),
        *study_first_moves(model),
        _unused_actions(games),
        Rating(*(round(number / doublings, 1) for number in gain)),
        _warnings([weaker, RandomPlayer()], over_random, by_depth),
        games,
        _samples(games, player.outlooks),
    )


def _balance(simulations: int, games: Sequence[Game]) -> Balance:
    """Players who finish level share the point. A lone player gets their share of the range."""
    totals, game = np.array([g.totals() for g in games]), game_type(games[0].history[0].env)
    is_first = totals == totals.max(1, keepdims=True)
    points = is_first / is_first.sum(1, keepdims=True)
    if game.num_players == 1:
        points = (totals - game.lowest) / (game.highest - game.lowest)
    seats = [_score_with_interval(of_seat) for of_seat in points.T]
    return Balance(simulations, len(games), seats, float((is_first.sum(1) > 1).mean()))


def _score_with_interval(points: np.ndarray) -> dict[str, float]:
    """If all games ended alike, two won and two lost ones are imagined, to leave some doubt."""
    padded = np.append(points, [] if points.std() else [0, 0, 1, 1])
    margin = _Z * padded.std() / math.sqrt(len(padded))
    score = float(points.mean())
    ends = np.clip([min(padded.mean() - margin, score), max(padded.mean() + margin, score)], 0, 1)
    return {"score": score, "low": float(ends[0]), "high": float(ends[1])}


def _length(games: Sequence[Game]) -> dict[str, float]:
    lasts = [game.history[-1] for game in games]
    lengths = [board.num_moves for board in lasts]
    capped = [
        board.num_moves >= board.env.max_num_steps() and not board.env.is_terminated()
        for board in lasts
    ]
    interval = dict(zip(("mean", "low", "high"), mean_with_interval(lengths), strict=True))
    return interval | {
        "shortest": min(lengths),
        "longest": max(lengths),
        "capped": statistics.fmean(capped),
    }


def _unused_actions(games: Sequence[Game]) -> list[str]:
    """The names of those that were legal at some time, and never played."""
    boards = [board for game in games for board in game.history]
    legal = np.array([board.legal[: board.env.num_actions()] for board in boards])
    unused = set(np.flatnonzero(legal.any(0)).tolist()) - {board.last_action for board in boards}
    return [format_move(boards[legal[:, action].argmax()], action) for action in sorted(unused)]


def _lead(players: Sequence[Player], games: Sequence[Game]) -> Rating:
    """Of the first of two players."""
    (first, second), pairs, _ = sum_up(players, games)
    errors = first.elo_high - first.elo, second.elo_high - second.elo
    margin, lead = sum(errors) if pairs else math.hypot(*errors), first.elo - second.elo
    return Rating(lead, lead - margin, lead + margin)


def _warnings(
    players: Sequence[Player], over_random: Sequence[Game], by_depth: Sequence[Balance]
) -> list[str]:
    warnings, has_rivals = [], len(over_random[0].table) > 1
    score = statistics.fmean(game.points() for game in over_random) if has_rivals else 1
    if score < _WEAK or _lead(players, over_random).elo <= 0:
        warnings.append(
            "The agent is hardly better than random moves, so these answers mean little. Train "
            "it for longer."
        )
    usual, deep = (balance.seats[0] for balance in by_depth[-2:])
    if usual["high"] < deep["low"] or deep["high"] < usual["low"]:
        warnings.append(
            "The balance still moves as the search deepens, so a stronger agent may find another."
        )
    return warnings


def _samples(games: Sequence[Game], outlooks: dict[int, float]) -> list[Sample]:
    """Four, with as many different results as there are."""
    first_with = {tuple(np.sign(game.totals())): game.number for game in reversed(games)}
    histories = [
        g.history for g in sorted(games, key=lambda g: g.number not in first_with.values())
    ]
    samples = []
    for history in histories[:4]:
        plies = [ply for ply, board in enumerate(history) if id(board) in outlooks]
        swings = np.abs(np.diff([outlooks[id(history[ply])] for ply in plies]))
        has_turned = len(swings) and swings.max() > 0.2
        samples.append(Sample(history, plies[swings.argmax() + 1] if has_turned else None))
    return samples
