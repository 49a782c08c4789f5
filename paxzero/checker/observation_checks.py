"""Looks for two positions that the network cannot tell apart, though they differ."""

import numpy as np

from paxzero.checker.findings import Finding, Rule
from paxzero.study.playouts import Playouts

_ADVICE = (
    "Add what tells them apart to the observation, such as whose turn it is or the last move. "
    "The default network is also told the legal moves, the seat and any features."
)

_Place = tuple[np.ndarray, int, int]  # a batch's actions [T, G], a ply and a game


class SeenPositions:
    """Remembers, by hashes, what followed from each observation in the games so far."""

    def __init__(self) -> None:
        self._seen: dict[object, tuple[int, _Place]] = {}
        self.findings: list[Finding] = []  # the first contradiction, if any

    def add(self, games: Playouts) -> None:
        """Compare a batch's positions with each other, and with the earlier ones."""
        facts = games.facts
        for ply, game in np.argwhere(
            games.reached & ~facts.terminated & ~facts.chances.any(-1)
        ).tolist():
            if self.findings:
                return
            place, seen = (games.actions, ply, game), hash(_bytes(facts.canonical[ply, game]))
            if earlier := self._contradicts(seen, facts.legal[ply, game].tobytes(), place):
                self._report("have the same observation, but different legal moves", earlier, place)
            elif ply < len(games.actions) and games.reached[ply + 1, game]:
                after, action = (ply + 1, game), int(games.actions[ply, game])
                goes_on = None if facts.terminated[after] else _bytes(facts.canonical[after])
                outcome, place = (_bytes(facts.reward[after]), goes_on), (games.actions, *after)
                if earlier := self._contradicts((seen, action), outcome, place):
                    what = "make the same last move on the same observation, with different results"
                    self._report(what, earlier, place)

    def _contradicts(self, key: object, value: object, place: _Place) -> _Place | None:
        known, first_place = self._seen.setdefault(key, (hash(value), place))
        return None if known == hash(value) else first_place

    def _report(self, what: str, *places: _Place) -> None:
        first, second = (tuple(actions[:ply, game].tolist()) for actions, ply, game in places)
        detail = f"These two games {what}. {_ADVICE}"
        self.findings.append(Finding(Rule.WHOLE_POSITION, detail, first, "warning", second))


def _bytes(array: np.ndarray) -> bytes:
    """With -0.0 as 0.0."""
    return (array + array.dtype.type(0)).tobytes()
