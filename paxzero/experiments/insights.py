"""What games say about their rules: the balance, the length, the moves' worth and the depth."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.intervals import Estimate
from paxzero.arena.matches import Game
from paxzero.arena.repeats import line_of
from paxzero.base.plurals import counted
from paxzero.experiments.balance import Balance, Length, measure_balance, measure_length
from paxzero.experiments.choices import Choice, choices_in
from paxzero.experiments.first_moves import FirstMove, are_alike, names_of, study_first_moves
from paxzero.experiments.lead import Lead, measure_lead
from paxzero.experiments.move_worth import MoveStudy, MoveWorth
from paxzero.experiments.ranking import Matches
from paxzero.experiments.recorded_games import RecordedGames
from paxzero.experiments.skill import doubt_about_the_agent, gain_per_doubling
from paxzero.experiments.unused_actions import unplayed_actions, unused_actions
from paxzero.experiments.varied_games import StudiedGames, add_opinions, add_varied_games
from paxzero.models.loading import Model
from paxzero.notation.history import History

_TURN = 0.1  # of the spread of all the search's opinions: a smaller change is no turning point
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
    moves: list[MoveWorth]
    lead: Lead | None
    gain_per_doubling: Estimate | None  # in Elo or, in a game for one, in points
    warnings: list[str]
    games: list[Game]
    samples: list[Sample]
    is_from_records: bool
    is_interrupted: bool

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
            "moves": [move.as_dict() for move in self.moves],
            "lead": self.lead and self.lead.as_dict(),
            "gain_per_doubling": self.gain_per_doubling and self.gain_per_doubling._asdict(),
            "interrupted": self.is_interrupted,
            "warnings": self.warnings,
        }


class Interrupted(KeyboardInterrupt):
    """Holds the answers that the games so far give."""

    def __init__(self, found: Insights) -> None:
        self.found = found


def gather_insights(
    model: Model, matches: Matches, recorded: RecordedGames | None = None
) -> Insights:
    """From the agent's games against itself, or from the `recorded` ones.

    An interrupt becomes `Interrupted`, once any game has ended.
    """
    inquiry = _Inquiry(model, matches, recorded)
    try:
        inquiry.work()
    except KeyboardInterrupt:
        if not inquiry.usual.games:
            raise
        raise Interrupted(inquiry.insights(is_interrupted=True)) from None
    return inquiry.insights(is_interrupted=False)


class _Inquiry:
    """Keeps each finding as it comes, so that it can answer at any time."""

    def __init__(self, model: Model, matches: Matches, recorded: RecordedGames | None) -> None:
        self._model, self._matches, self._recorded = model, matches, recorded
        usual = max(matches.num_simulations, 1)
        depths = {
            n: StudiedGames(n, [], {}) for n in (max(usual // _STEP, 1), usual, usual * _STEP)
        }
        self._depths, self.usual = list(depths.values()), depths[usual]
        self._choices: list[list[Choice]] = []  # in each game at the usual depth
        self._moves: MoveStudy | None = None
        self._openings: list[FirstMove] = []
        self._proven: str | None = None
        self._gain: Estimate | None = None
        self._doubts: list[str | None] = []

    def work(self) -> None:
        """The deepest of the three searches plays half as many games as the others."""
        model, matches = self._model, self._matches
        shallow, deep, half = self._depths[0], self._depths[-1], -(-matches.num_games // 2)
        if self._recorded:
            self.usual.games.extend(self._recorded.finished)
            add_opinions(model, self.usual, matches.progress)
            self._study_moves(self._recorded.unfinished)
        else:
            others = [depth for depth in self._depths if depth is not self.usual]
            for depth in (self.usual, *others):
                count = half if depth is deep else matches.num_games
                add_varied_games(model, depth, matches._replace(num_games=count))
            self._study_moves([game.history for depth in others for game in depth.games])
            self._openings, self._proven = study_first_moves(model, matches.progress)
        # An odd number of games between two would give one of them more turns in the better seat.
        sides = matches._replace(num_games=half + -half % len(self.usual.games[0].totals()))
        self._doubts.append(doubt_about_the_agent(model, shallow.simulations, sides))
        if not self._recorded:
            at_least, at_usual, at_most = map(measure_balance, (shallow, self.usual, deep))
            self._doubts.append(_doubt_about_the_balance([at_usual, at_most], self._proven))
            self._gain = gain_per_doubling(model, at_least, at_most, sides)

    def insights(self, is_interrupted: bool) -> Insights:
        model, usual, openings = self._model, self.usual, self._openings
        self._choices += [choices_in(game.history) for game in usual.games[len(self._choices) :]]
        moves = self._moves or MoveStudy(model, usual.games, self._choices)
        depths = [depth for depth in self._depths if depth.games]
        good = names_of([move for move in openings if are_alike(model.env, move, openings[0])])
        is_searched = not self._recorded or self._moves is not None
        return Insights(
            model=model,
            balance=measure_balance(usual),
            by_depth=[measure_balance(depth) for depth in depths],
            length=measure_length(usual.games),
            openings=openings,
            proven=self._proven,
            unused_actions=[n for n in unused_actions(self._choices, depths) if n not in good],
            num_unplayed_actions=len(unplayed_actions(self._choices)),
            moves=moves.results(),
            lead=measure_lead(usual) if is_searched else None,
            gain_per_doubling=self._gain,
            warnings=list(filter(None, [*self._caveats(is_interrupted), *self._doubts])),
            games=usual.games,
            samples=_samples(usual),
            is_from_records=self._recorded is not None,
            is_interrupted=is_interrupted,
        )

    def _study_moves(self, more: Sequence[History]) -> None:
        """The replays are many, so they get the shallowest search."""
        progress, games = self._matches.progress, self.usual.games
        progress.begin("Counting the moves", len(games))
        for game in games:
            self._choices.append(choices_in(game.history))
            progress.advance(1)
        self._moves = MoveStudy(self._model, games, self._choices)
        shallow = self._matches._replace(num_simulations=self._depths[0].simulations)
        self._moves.replay(more, shallow)

    def _caveats(self, is_interrupted: bool) -> list[str]:
        caveats = []
        if is_interrupted:
            caveats.append(
                f"It was interrupted, so some answers are missing. The others rest on the "
                f"{counted(len(self.usual.games), 'game')} that had ended, which may be short ones."
            )
        if self._recorded and self._recorded.unfinished:
            caveats.append(
                f"The figures leave out {counted(len(self._recorded.unfinished), 'game')} with no "
                "result. Only the replays use such games."
            )
        return caveats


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


def _samples(played: StudiedGames) -> list[Sample]:
    """Up to four distinct games, with as many different results as there are."""
    games = list({line_of(game.history): game for game in played.games}.values())
    first_with = {tuple(np.sign(game.totals())): game.number for game in reversed(games)}
    games.sort(key=lambda game: game.number not in first_with.values())
    samples, spread = [], np.ptp([opinion.prospects for opinion in played.opinions.values()] or 0)
    for history in (game.history for game in games[:4]):
        plies = [ply for ply, board in enumerate(history) if id(board) in played.opinions]
        prospects = np.array([played.opinions[id(history[ply])].prospects for ply in plies])
        swings = np.abs(np.diff(prospects, axis=0)).max(1) if plies else np.zeros(0)
        has_turned = len(swings) and swings.max() > _TURN * spread
        samples.append(Sample(history, plies[swings.argmax() + 1] if has_turned else None))
    return samples
