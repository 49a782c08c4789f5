"""Seeded random games by natural rules, each played on one object."""

import itertools
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from paxzero.base.errors import UserError
from paxzero.game.natural import chance
from paxzero.game.natural.asking import legal_moves_of, player_of
from paxzero.game.natural.encoding import OUTCOMES, PENDING_MOVE
from paxzero.game.natural.move_parts import is_a_value, order_of
from paxzero.game.natural.results import results_of
from paxzero.game.natural.values import attributes, tidy_name
from paxzero.game.plain.cloning import clone
from paxzero.game.plain.errors import explain
from paxzero.game.plain.watchdog import Watched

MOST_CHOICES = 600  # in a game, after which it counts as one that random play does not end
_MOST_DRAWS_IN_A_MOVE = 2000
_FEWEST_GAMES, _MOST_GAMES = 6, 300
_TIMED_CHOICES = 60
# By the Python calls that a move takes, which unlike its time are the same in every run
_POSITIONS_BY_COST = ((600, 5000), (3000, 2000), (float("inf"), 800))


class Sample(NamedTuple):
    """A position in which a player or chance is to move."""

    game: int
    seat: int
    named: Mapping[str, Any]  # a copy of the attributes
    moves: list[Any]  # the legal ones, sorted. Empty where chance moves.
    orders: list[str]  # the key by which each of them is sorted
    move: Any  # the one that was made


class Game(NamedTuple):
    """One random game."""

    course: list[object]  # all that the rules answered on the way, to compare with another game
    played: list[Any]  # its moves and outcomes
    results: list[float] | None  # None if it did not end
    num_choices: int
    most_outcomes: int


class RandomPlayer:
    """The same seed gives the same game in every process."""

    def __init__(
        self, make: Callable[[], Any], name: str, num_players: int, shared: Mapping[int, object]
    ) -> None:
        self.make, self.name, self.num_players, self.shared = make, name, num_players, shared
        self._orders: dict[tuple[type, Any], str] = {}

    def play(
        self,
        seed: int,
        samples: list[Sample] | None = None,
        before_each_move: Callable[[Any], None] = lambda _: None,
        most_choices: int = MOST_CHOICES,
    ) -> Game:
        """Adds its positions to `samples`. Raises RulesError if the rules fail."""
        run = _Run(self, seed, samples)
        try:
            with Watched(self.name):
                return run.play(before_each_move, most_choices)
        except Exception as error:
            explained = explain(error, self.name, ())
            moves = " ".join(map(tidy_name, run.played)) or "none"
            raise UserError(
                f"{getattr(explained, 'detail', explained)}\nMoves so far: {moves}"
            ) from None

    def games(self, samples: list[Sample]) -> Iterator[Game]:
        """As many as the cost of the rules allows, with the seeds from 0 on."""
        calls = self._calls_per_position()
        wanted = next(count for most_calls, count in _POSITIONS_BY_COST if calls <= most_calls)
        for seed in range(_MOST_GAMES):
            if seed >= _FEWEST_GAMES and len(samples) >= wanted:
                return
            yield self.play(seed, samples)

    def _calls_per_position(self) -> float:
        """In a game that has been played before, so that what the rules cache does not count."""
        samples, counter, profiler = list[Sample](), itertools.count(), sys.getprofile()
        self.play(0, [], most_choices=_TIMED_CHOICES)
        sys.setprofile(lambda *_: next(counter))
        try:
            self.play(0, samples, most_choices=_TIMED_CHOICES)
        finally:
            sys.setprofile(profiler)
        return next(counter) / 2 / max(len(samples), 1)

    def order_of(self, move: Any) -> str:
        """A key for sorting moves."""
        with suppress(KeyError, TypeError):
            return self._orders[type(move), move]
        order = order_of(move)
        if is_a_value(move):
            self._orders[type(move), move] = order
        return order


class _Run:
    def __init__(self, player: RandomPlayer, seed: int, samples: list[Sample] | None) -> None:
        self._player, self._seed, self._samples = player, seed, samples
        self._dice = random.Random(seed)
        self.played: list[Any] = []
        self._course: list[object] = []
        self._game: Any = None
        self._move: Any = None
        self._drawn: list[Any] = []
        self._orders: list[str] = []
        self._seat = self._most_outcomes = 0

    def play(self, before_each_move: Callable[[Any], None], most_choices: int) -> Game:
        player, count, results = self._player, 0, None
        self._game = game = chance.with_handler(self._draw, player.make)
        while True:
            before_each_move(game)
            if (result := chance.with_handler(chance.refusing, game.result)) is not None:
                results = results_of(result, player.num_players, player.name)
            if results or count == most_choices:
                course = [*self._course, results]
                return Game(course, self.played, results, count, self._most_outcomes)
            self._seat, moves = chance.with_handler(
                chance.refusing, legal_moves_of, game, player.num_players
            )
            orders = list(map(player.order_of, moves))
            # A move that is listed twice is no likelier for that.
            ranks = [index for _, index in sorted(dict(zip(orders, itertools.count())).items())]
            moves, self._orders = [moves[n] for n in ranks], [orders[n] for n in ranks]
            self._move, self._drawn = moves[int(self._dice.random() * len(moves))], []
            self._course.append((self._seat, hash(frozenset(orders))))
            self._keep(game, self._seat, {}, moves)
            self.played.append(self._move)
            chance.with_handler(self._draw, game.play, self._move)
            count += 1

    def _draw(self, caller: Any, options: Any) -> Any:
        outcomes = chance.outcomes_of(options)
        if len(outcomes) == 1:
            return outcomes[0].value
        if len(self._drawn) >= _MOST_DRAWS_IN_A_MOVE:
            raise UserError(
                f"{self._player.name} calls self.chance more than {_MOST_DRAWS_IN_A_MOVE:,} times "
                "in one move. Look for a loop that never ends."
            )
        game = caller if self._game is None else self._game
        seat = player_of(game, self._player.num_players)
        pending = {PENDING_MOVE: self._move, OUTCOMES: self._drawn}
        self._keep(game, self._seat if seat is None else seat, pending, [])
        weights = [outcome.probability for outcome in outcomes]
        (outcome,) = self._dice.choices(outcomes, weights)
        self._most_outcomes = max(self._most_outcomes, len(outcomes))
        self._course.append(outcome.key)
        self._drawn.append(outcome.value)
        self.played.append(outcome.value)
        return outcome.value

    def _keep(self, game: Any, seat: int, pending: dict[str, Any], moves: list[Any]) -> None:
        if self._samples is not None:
            # Moves may refer to the game's own pieces, so they are copied with it.
            kept: list[Any] = [game, pending, moves, self._move]
            game, pending, moves, move = clone(kept, self._player.shared)
            named, orders = attributes(game) | pending, self._orders if moves else []
            self._samples.append(Sample(self._seed, seat, named, moves, orders, move))
