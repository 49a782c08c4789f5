"""From the result that a record states to each player's total."""

import collections
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.notation.explanations import own_view
from paxzero.notation.referee import Board
from paxzero.notation.result_text import (
    Convention,
    Names,
    Outcome,
    Scores,
    read_outcome,
    states_nothing,
)

_MAX_CHARACTERS = 200


class ResultReader:
    """Reads all the results of one file by one convention: the one that fits its games best."""

    def __init__(
        self, num_players: int, numbers: Sequence[str], ask_sides: Callable[[], Sequence[str]]
    ) -> None:
        """`numbers` are the conventions for a single number that the file might follow."""
        self._misfits = {Convention(each, black): 0.0 for each in numbers for black in (0, 1)}
        self._num_players, self._ask_sides = num_players, functools.cache(ask_sides)

    @classmethod
    def for_game(cls, start: Board, numbers: Sequence[str]) -> "ResultReader":
        """With the game's own names for its sides."""
        return cls(len(start.totals), numbers, lambda: (own_view(start) or {}).get("sides", ()))

    def note_texts(self, texts: Iterable[str]) -> None:
        """Count against each convention the results that it cannot read."""
        counts = collections.Counter(texts)
        for convention in self._misfits:
            outcomes = {text: self._read(text, (), convention) for text in counts}
            self._misfits[convention] += sum(n for t, n in counts.items() if not outcomes[t])
            # In a tie: codes from 0 are unlikely if no game has a 0.
            if convention.numbers in ("seat from 0", "points"):
                zeros = [text for text in counts if "0" in text and "1" not in text]
                self._misfits[convention] += 0.5 * (not zeros)
            # And 2 is more likely the second player than the first one's lead.
            if convention.numbers == "sign":
                self._misfits[convention] += 0.5 * any(
                    o.has_numbers for o in outcomes.values() if o
                )

    def note_finished_game(self, text: str, names: Names, totals: Scores) -> None:
        """Count the game against each convention by which someone else would have won it."""
        for convention in self._misfits:
            outcome = self._read(text, names, convention)
            self._misfits[convention] += bool(
                outcome and outcome.winners != Outcome(totals).winners
            )

    def outcome(self, text: str, names: Names) -> Outcome:
        """Raises UserError unless the conventions that fit best agree on what `text` says."""
        fewest = min(self._misfits.values())
        best = (c for c, misfits in self._misfits.items() if misfits == fewest)
        outcomes = [outcome for c in best if (outcome := self._read(text, names, c))]
        if len({outcome.winners for outcome in outcomes}) == 1:
            return outcomes[0]
        problem = "could mean either of two players" if outcomes else "is not understood"
        example = {1: "its score", 2: "1-0, 0-1 or 1/2-1/2"}.get(
            self._num_players, f"a number for each of the {self._num_players} players"
        )
        raise UserError(f"its result, {text[:40]!r}, {problem}. Write {example}.")

    def _read(self, text: str, names: Names, convention: Convention) -> Outcome | None:
        if len(text) > _MAX_CHARACTERS:
            return None
        # The game draws its board to answer, which takes time.
        sides = tuple(self._ask_sides()) if any(map(str.isalpha, text)) else ()
        return read_outcome(text, self._num_players, sides, names, convention)


class StatedResult(NamedTuple):
    """As a file writes it."""

    text: str
    names: Names
    reader: ResultReader  # shared by the games of one file

    @classmethod
    def of(
        cls, text: str, names: Iterable[tuple[str, str]], reader: ResultReader
    ) -> "StatedResult | None":
        """None if `text` says that there is no result."""
        return None if states_nothing(text) else cls(text, tuple(names), reader)

    def totals(self, env: Enviroment, on_the_board: Scores | None) -> Scores:
        """As `Board.totals` has them. The statement overrules the totals `on_the_board`."""
        game, outcome = game_type(env), self.reader.outcome(self.text, self.names)
        own = tuple(score - even_result(env) for score in outcome.scores)
        are_totals = outcome.has_numbers and all(game.lowest <= t <= game.highest for t in own)
        if game.num_players == 2:
            are_totals &= math.isclose(sum(own), 0, abs_tol=1e-9)
        if are_totals and game.is_scored:
            return own
        if game.num_players == 1:
            raise UserError(
                f"its result, {self.text[:40]!r}, is no score from {game.lowest:g} to "
                f"{game.highest:g}."
            )
        if on_the_board and Outcome(on_the_board).winners == outcome.winners:
            return on_the_board
        if are_totals and game.num_players > 2:
            return own
        return self._for_winners(env, np.array(outcome.winners))

    def _for_winners(self, env: Enviroment, has_won: np.ndarray) -> Scores:
        game = game_type(env)
        if game.num_players == 2:
            win = min(game.scale, 1.0) if game.is_scored else game.scale
            return (0.0, 0.0) if has_won.all() else (win, -win) if has_won[0] else (-win, win)
        if game.is_scored:
            raise UserError(
                f"its result, {self.text[:40]!r}, does not give each player's score, from "
                f"{game.lowest:g} to {game.highest:g}."
            )
        if has_won.all() and game.lowest < 0 < game.highest:
            return (0.0,) * game.num_players
        shares = has_won / has_won.sum()
        return tuple((game.lowest + shares * (game.highest - game.lowest)).tolist())
