"""How often each kind of move is taken, and what it is worth to the player who makes it.

Who makes a move may be winning anyway. So its worth comes from an experiment: games are played on
from positions where it was possible, once with it and once with the best other move.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.intervals import TAIL, Estimate, bounded_mean, spread_mean
from paxzero.arena.matches import Game
from paxzero.arena.repeats import Line, effective_size, line_of
from paxzero.experiments.balance import shares_of_the_point
from paxzero.experiments.choices import Choice, choices_in
from paxzero.experiments.move_kinds import WORD, Kind, Trait, find_kinds, traits_of
from paxzero.experiments.ranking import Matches
from paxzero.experiments.replays import Replay, Replayer
from paxzero.game.compiled_game import game_type
from paxzero.models.loading import Model
from paxzero.notation.history import History

_RAREST = 1 / 16  # a kind must be possible in this share of the games
_MOST_KINDS = 200
_REPLAYS_FOR_EACH_GAME = 8  # in the first round, shared among the kinds
_FEWEST_REPLAYS = 8
_STEP = 4  # each round has so many times fewer kinds, and so many times more replays of each
_FEWEST_FINALISTS = 3
_REPLAYS_AT_ONCE = 256
_FEWEST_PEERS = 2
_MATTERS = 0.1  # a gain, in standard deviations of the results: 5 points, if half are wins


class MoveWorth(NamedTuple):
    """Of one kind. Scores are shares of the point or, in a game for one, the game's own."""

    move: str
    chances: int  # the turns on which its player could take it, and could do otherwise
    taken: Estimate  # as a share of those
    takers_score: Estimate | None  # in the games as they were played, if anyone took it
    worth: Estimate | None  # the score with it, less that without. All kinds' hold together.
    replays: int
    is_too_strong: bool = False
    is_only_company: bool = False  # its takers score clearly more than it gains them

    def as_dict(self) -> dict[str, Any]:
        """As `insights --json` prints it."""
        return {
            "move": self.move,
            **dict(zip(("taken", "taken_low", "taken_high"), self.taken, strict=True)),
            **dict(zip(("score", "low", "high"), self.worth or [None] * 3, strict=True)),
            "too_strong": self.is_too_strong,
            "takers_score": self.takers_score and self.takers_score.mean,
            "chances": self.chances,
            "replays": self.replays,
        }


class _Use(NamedTuple):
    """Of one kind in one game."""

    game: Game
    chances: list[Choice]
    takings: list[Choice]


class MoveStudy:
    """Counts the kinds of move in some games. `replay` then adds what they are worth."""

    def __init__(
        self, model: Model, games: Sequence[Game], choices: Sequence[list[Choice]]
    ) -> None:
        """`choices` are those of each game."""
        self._model, self._game = model, game_type(model.env)
        self._choices, self._lines = choices, {id(game): line_of(game.history) for game in games}
        scores = np.array([self._scores(game.totals()) for game in games])
        self._usual_score, self._margin = float(scores.mean()), _MATTERS * float(scores.std())
        uses = defaultdict(list)
        for game, of_game in zip(games, choices, strict=True):
            for trait, chances in _chances_by_trait(of_game).items():
                takings = [choice for choice in chances if trait in traits_of(choice.played)]
                uses[trait].append(_Use(game, chances, takings))
        kinds = find_kinds(name for some in choices for choice in some for name in choice.moves)
        kinds = [kind for kind in kinds if len(uses[kind.trait]) >= _RAREST * len(games)]
        kinds.sort(key=lambda kind: (kind.trait.sort != WORD, -len(uses[kind.trait])))
        self._uses = {kind: uses[kind.trait] for kind in kinds[:_MOST_KINDS]}
        self._gains: dict[Kind, list[tuple[float, Line]]] = {kind: [] for kind in self._uses}
        self._num_rounds = 1

    def replay(self, more: Sequence[History], matches: Matches) -> None:
        """One position of each game at most, for each kind, so that its replays are independent.

        The kinds that look best get more replays round by round, also from the `more` games.
        """
        replayer = Replayer(self._model, matches.num_simulations, matches.progress)
        positions = _Positions(self._choices, more, matches)
        contenders, sizes = list(self._uses), self._sizes_of_rounds(len(more))
        lasting = {kind for kind in contenders if self._can_be_put_off(kind)}
        waiting = {kind: positions.of(kind, kind in lasting) for kind in contenders}
        self._num_rounds = len(sizes)
        for number, size in enumerate(sizes if contenders else (), start=1):
            replays = [
                replay
                for kind in contenders
                for _, replay in zip(
                    range(len(self._gains[kind]), size), waiting[kind], strict=False
                )
            ]
            replays.sort(key=lambda replay: replay.seed)  # those of one game can share their work
            task = f"Replays with and without each move, round {number} of {len(sizes)}"
            matches.progress.begin(task, 2 * len(replays))
            for first in range(0, len(replays), _REPLAYS_AT_ONCE):
                self._add_gains(replayer, batch := replays[first : first + _REPLAYS_AT_ONCE])
                matches.progress.advance(2 * len(batch))
            contenders.sort(key=lambda kind: -statistics.fmean(g for g, _ in self._gains[kind]))
            contenders = contenders[: max(len(contenders) // _STEP, _FEWEST_FINALISTS)]

    def results(self) -> list[MoveWorth]:
        """Those that help their player most come first, and those not yet replayed last."""
        rows = {kind: self._row(kind) for kind in self._uses}
        judged = [
            row._replace(
                is_too_strong=self._stands_out(kind, rows), is_only_company=self._is_company(row)
            )
            for kind, row in rows.items()
        ]
        return sorted(judged, key=lambda row: -row.worth.mean if row.worth else np.inf)

    def _sizes_of_rounds(self, num_more: int) -> list[int]:
        count = len(self._choices)
        share = _REPLAYS_FOR_EACH_GAME * count // max(len(self._uses), 1)
        sizes = [min(max(share, _FEWEST_REPLAYS), count)]
        while sizes[-1] < count + num_more:
            sizes.append(min(_STEP * sizes[-1], count + num_more))
        return sizes

    def _can_be_put_off(self, kind: Kind) -> bool:
        """Is it like a card in hand, which taking uses up? To skip it once then costs nothing."""
        comes_again = []
        for choices in self._choices if kind.trait.sort == WORD else ():
            for index, choice in enumerate(choices):
                if kind.includes(choice.played):
                    player = choice.board.player
                    later = [c for c in choices[index + 1 :] if c.board.player == player]
                    is_legal = (kind.includes(name) for c in later for name in c.moves)
                    comes_again += [any(is_legal)] if later else []
        return bool(comes_again) and statistics.fmean(comes_again) < 0.5

    def _add_gains(self, replayer: Replayer, replays: Sequence[Replay]) -> None:
        for replay, endings in zip(replays, replayer.play(replays), strict=True):
            gains = self._scores(endings.totals_with) - self._scores(endings.totals_without)
            self._gains[replay.kind].append((gains[replay.choice.board.player], endings.line))

    def _scores(self, totals: Sequence[float]) -> np.ndarray:
        return np.array(totals) if len(totals) == 1 else shares_of_the_point(totals)

    def _row(self, kind: Kind) -> MoveWorth:
        uses = self._uses[kind]
        chances = sum(len(use.chances) for use in uses)
        takings = sum(len(use.takings) for use in uses)
        lines = [self._lines[id(use.game)] for use in uses]
        size = effective_size(lines, [len(use.takings) / len(use.chances) for use in uses])
        scores = [
            (self._scores(game.totals())[list({c.board.player for c in taken})].mean(), line)
            for (game, _, taken), line in zip(uses, lines, strict=True)
            if taken
        ]
        is_solo = self._game.num_players == 1
        lowest, highest = (self._game.lowest, self._game.highest) if is_solo else (0, 1)
        return MoveWorth(
            kind.name,
            chances,
            bounded_mean(np.arange(chances) < takings, size),
            self._estimate(scores, lowest, highest),
            self._estimate(self._gains[kind], lowest - highest, highest - lowest),
            len(self._gains[kind]),
        )

    def _estimate(
        self, samples: Sequence[tuple[float, Line]], lowest: float, highest: float
    ) -> Estimate | None:
        """With Bonferroni's correction, since any kind could stand out by luck in any round."""
        if not samples:
            return None
        values, lines = zip(*samples, strict=True)
        mean = spread_mean if self._game.num_players == 1 else bounded_mean
        tail = TAIL / (len(self._uses) * self._num_rounds)
        return mean(values, effective_size(lines, values), lowest, highest, tail)

    def _stands_out(self, kind: Kind, rows: dict[Kind, MoveWorth]) -> bool:
        """Where the only other move is to pass, every card gains. So it must beat its like too."""
        peers = [
            row.worth.mean
            for other, row in rows.items()
            if row.worth and other != kind and other.trait.sort == kind.trait.sort
        ]
        worth = rows[kind].worth
        if worth is None or len(peers) < _FEWEST_PEERS:
            return False
        usual = max(statistics.median(peers), 0)
        return worth.low > usual and worth.mean > usual + self._margin

    def _is_company(self, row: MoveWorth) -> bool:
        if row.worth is None or row.takers_score is None:
            return False
        return row.worth.low <= 0 and row.takers_score.low - self._usual_score > max(
            row.worth.high, self._margin
        )


class _Positions:
    """For each game and kind, one of its chances at random. Kinds share it where they can."""

    def __init__(
        self, choices: Sequence[list[Choice]], more: Sequence[History], matches: Matches
    ) -> None:
        self._choices, self._more, self._matches = choices, more, matches
        self._by_game: list[dict[Trait, Choice]] = []

    def of(self, kind: Kind, is_forbidden_later: bool) -> Iterator[Replay]:
        for index in range(len(self._choices) + len(self._more)):
            seed = self._matches.seed, index
            if index == len(self._by_game):
                self._by_game.append(self._draw(index, seed))
            if choice := self._by_game[index].get(kind.trait):
                yield Replay(choice, kind, is_forbidden_later, seed)

    def _draw(self, index: int, seed: tuple[int, int]) -> dict[Trait, Choice]:
        self._matches.progress.advance()
        extra = index - len(self._choices)
        choices = self._choices[index] if extra < 0 else choices_in(self._more[extra])
        shuffled = [choices[i] for i in np.random.default_rng(seed).permutation(len(choices))]
        return {trait: chances[0] for trait, chances in _chances_by_trait(shuffled).items()}


def _chances_by_trait(choices: Sequence[Choice]) -> dict[Trait, list[Choice]]:
    """The choices in which some moves have the trait, and some do not."""
    chances = defaultdict(list)
    for choice in choices:
        for trait, count in Counter(t for name in choice.moves for t in traits_of(name)).items():
            if count < len(choice.moves):
                chances[trait].append(choice)
    return chances
