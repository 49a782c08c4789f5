"""Which words and attributes stand for the players."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Game, choices_in, positions_in
from paxzero.picture.values import COLOURS, Entries, Fields, label_for, members

_CLEAR_SHARE = 0.7
_BY_INITIAL = {"w": "white", "b": "blue", "r": "red", "g": "green", "y": "yellow"}


class Sides(NamedTuple):
    turns: frozenset[str]  # the attributes that only say whose turn it is
    keys: list[list[Any]]  # for each seat: its values of those
    shares: dict[str, dict[Any, int]]  # for attributes with an entry for each player: their seats

    @classmethod
    def find(cls, games: Sequence[Game], num_players: int) -> Self:
        choices = [p for p in positions_in(games) if not p.is_over]
        turns, keys = set(), [list[Any]() for _ in range(num_players)]
        for name in choices[0].attributes if num_players > 1 else ():
            pairs = {(position.player, position.attributes.get(name)) for position in choices}
            if len(pairs) == len(dict(pairs)) == len({value for _, value in pairs}) == num_players:
                turns.add(name)
                for seat, value in (pair for pair in pairs if not isinstance(pair[1], bool)):
                    keys[seat].append(value)
        shares = {}
        for name, value in choices[0].attributes.items():
            entries = [] if isinstance(value, Fields) else [key for key, _ in members(value)]
            seats = _seats_of(entries, keys) if num_players > 1 else {}
            is_by_name = isinstance(value, Entries) and all(isinstance(key, str) for key in entries)
            if seats and (is_by_name or _follows_the_mover(games, name)):
                shares[name] = seats
        return cls(frozenset(turns), keys, shares)

    def names(self, on_the_board: dict[int, str], colours: Sequence[str] | None) -> list[str]:
        """Where there are pieces, each name has their colour: its own, or one of `colours`.

        Without pieces, sides for which the game has no words get no names.
        """
        own = [
            next((key for key in keys if isinstance(key, str)), on_the_board.get(seat, ""))
            for seat, keys in enumerate(self.keys)
        ]
        own = [label_for(name).lower() for name in own]
        initials = _BY_INITIAL | ({"b": "black"} if "w" in own else {})
        own = [initials[name] for name in own] if set(own) <= set(initials) else own
        if colours is None or own == ["x", "o"]:
            return [name.capitalize() for name in own] if all(own) else []
        spare = iter(c for c in dict.fromkeys([*colours, *COLOURS[2:], *COLOURS]) if c not in own)
        worn = [name if name in COLOURS else next(spare, "grey") for name in own]
        return [
            (colour if name in (colour, "") else f"{name} ({colour})").capitalize()
            for name, colour in zip(own, worn, strict=True)
        ]


def _seats_of(entries: list[Any], keys: list[list[Any]]) -> dict[Any, int]:
    """By the values of an attribute that names the mover, or else by counting from 0."""
    for values in [*zip(*keys, strict=True), range(len(keys))]:
        if len(entries) == len(keys) and set(entries) == set(values):
            return {value: seat for seat, value in enumerate(values)}
    return {}


def _follows_the_mover(games: Sequence[Game], name: str) -> bool:
    """Is each entry mostly changed by a player of its own? Two dice are not."""
    movers: dict[Any, Counter[int]] = defaultdict(Counter)
    for before, _, after in choices_in(games):
        old, new = (set(members(each.attributes.get(name))) for each in (before, after))
        for key, _ in new - old:
            movers[key][before.player] += 1
    mostly = [counts.most_common(1)[0] for counts in movers.values()]
    is_clear = all(
        n >= _CLEAR_SHARE * c.total() for (_, n), c in zip(mostly, movers.values(), strict=True)
    )
    return is_clear and len({seat for seat, _ in mostly}) == len(movers) > 1
