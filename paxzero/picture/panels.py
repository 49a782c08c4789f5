"""What is no board, such as hands, a market, scores and dice, as panels under its own names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.cards import Cards, Path, is_a_holder
from paxzero.picture.position import Game, Position, choices_in, positions_in
from paxzero.picture.sides import Sides
from paxzero.picture.values import (
    COLOURS,
    Entries,
    Fields,
    Items,
    is_a_card,
    label_for,
    members,
    title_of,
    words_for,
)

Panel = dict[str, Any]
Item = dict[str, Any]
_MOST_IN_A_ROW = 12  # more words than this are counted by kind, as a deck is
_MOST_ITEMS, _MOST_PANELS = 64, 40
_DICE = re.compile(r"\b(die|dice|roll|rolls|rolled)\b", re.IGNORECASE)


class _Place(NamedTuple):
    """Where a value lies in the game's object."""

    label: str
    path: Path
    pile: Any  # its key or index
    is_in_reach: bool  # of the player to move

    def inside(self, key: Any, is_a_field: bool) -> "_Place":
        label = f"{self.label} {label_for(key)}".strip()
        return _Place(label, self.path + (key,) * is_a_field, key, self.is_in_reach)


class Panels(NamedTuple):
    sides: Sides
    cards: Cards
    hidden: frozenset[str]
    constants: dict[str, Any]  # hidden for as long as they have these values

    @classmethod
    def find(
        cls, games: Sequence[Game], sides: Sides, cards: Cards, on_the_board: Collection[str]
    ) -> Self:
        going_on = [position.attributes for position in positions_in(games) if not position.is_over]
        ended = [position.attributes for position in positions_in(games) if position.is_over]
        hidden, constants = {*sides.turns, *on_the_board}, {}
        for name, first in going_on[0].items():
            is_constant = all(attributes.get(name) == first for attributes in going_on)
            ends_the_game = any(attributes.get(name) != first for attributes in ended)
            if (is_constant and ends_the_game and not members(first)) or _is_a_log(games, name):
                hidden.add(name)
            elif is_constant:
                constants[name] = first
        return cls(sides, cards, frozenset(hidden), constants)

    def draw(self, position: Position, names: Sequence[str]) -> list[Panel]:
        """What all share comes first. Each player's single values are in one panel."""
        panels: dict[tuple[int, str], Panel] = {}
        for name, whole in position.attributes.items():
            if name in self.hidden or self.constants.get(name, self) == whole:
                continue
            seats = self.sides.shares.get(name, {})
            is_shared_out = seats and {key for key, _ in members(whole)} == set(seats)
            for key, value in members(whole) if is_shared_out else [("", whole)]:
                seat = seats[key] if is_shared_out else -1
                label = "" if seat >= 0 and isinstance(value, Fields) else label_for(name)
                place = _Place(label, (name,), key, seat in (-1, position.player))
                for title, items in self._groups(place, value):
                    panel = panels.setdefault((seat, title), _panel(title, seat, names))
                    panel["items"] += items[:_MOST_ITEMS] + [{"text": "…"}] * (
                        len(items) > _MOST_ITEMS
                    )
        order = sorted(panels, key=lambda key: (key[0], bool(key[1])))
        return [panels[key] for key in order[:_MOST_PANELS]]

    def _groups(self, place: _Place, value: Any) -> Iterator[tuple[str, list[Item]]]:
        """Panels' titles with their items. A single value goes with others, under no title."""
        label, parts = place.label, members(value)
        if isinstance(value, str) and "\n" in value:
            yield label, [{"card": "", "text": value}]
        elif not isinstance(value, tuple) or (
            label and is_a_card(value) and not is_a_holder(value)
        ):
            yield "", [self._item(place._replace(path=()), value) | {"label": label}]
        elif isinstance(value, Fields) or any(_is_a_collection(part) for _, part in parts):
            for key, part in parts:
                inner = place.inside(key, is_a_field=isinstance(value, Fields))
                for title, items in self._groups(inner, part):
                    yield title or label, items if title else [items[0] | {"label": label_for(key)}]
        elif isinstance(value, Entries):
            yield label, [self._entry(place, key, part) for key, part in parts]
        elif len(value) > _MOST_IN_A_ROW and all(type(part) is bool for part in value):
            yield label, [{"text": str(index)} for index, is_true in parts if is_true]
        elif len(value) > _MOST_IN_A_ROW and not any(type(part) in (int, float) for part in value):
            counts = sorted(Counter(value).items(), key=lambda entry: words_for(entry[0]))
            yield label, [self._item(place, part) | {"count": n} for part, n in counts]
        else:
            yield label, [self._item(place, part) for part in value]

    def _entry(self, place: _Place, key: Any, value: Any) -> Item:
        """Of a dict. A number of cards, or of things with a colour or to be taken, is a count."""
        is_a_thing = is_a_card(key) or (
            isinstance(key, str) and (place.path in self.cards.piles or key.lower() in COLOURS)
        )
        if type(value) is int and is_a_thing:
            return self._item(place, key) | {"count": value, "is_dim": not value}
        return self._item(place, value) | {"label": f"{label_for(key)}:"}

    def _item(self, place: _Place, value: Any) -> Item:
        words = words_for(value)
        can_be_taken = place.path in self.cards.piles and (
            isinstance(value, str) or is_a_card(value)
        )
        item: Item = {"card" if can_be_taken else "text": words}
        if isinstance(value, Fields) and not value.text:
            item = {"card": title_of(value), "text": _details(value)}
        elif type(value) is int and value > 0 and _DICE.search(place.label):
            item = {"die": value}
        elif words.lower() in COLOURS:
            item = {"colour": words.lower()}
        elif isinstance(value, str) and value in self.cards.meanings:
            item = {"card": words, "text": _details(self.cards.meanings[value])}
        if can_be_taken and place.is_in_reach:
            item["name"] = self.cards.name(place.path, place.pile, value)
        return item


def _panel(title: str, seat: int, names: Sequence[str]) -> Panel:
    if seat < 0:
        return {"label": title[:1].upper() + title[1:], "items": []}
    name = names[seat] if names else f"Player {seat + 1}"
    return {"label": ": ".join(filter(None, [name, title])), "player": seat, "items": []}


def _is_a_collection(value: Any) -> bool:
    return is_a_holder(value) or type(value) in (Items, Entries)


def _details(value: Any) -> str:
    """Of a card, a line for each."""
    if isinstance(value, Entries):
        return "\n".join(f"{label_for(k)} {words_for(part)}" for k, part in value if k != "name")
    return ("\n" if any(map(members, value)) else " ").join(map(words_for, value))


def _is_a_log(games: Sequence[Game], name: str) -> bool:
    """Does it only grow, and with most moves?"""
    growth = [
        len(new) - len(old) if isinstance(old, tuple) and isinstance(new, tuple) else -1
        for before, _, after in choices_in(games)
        for old, new in [(before.attributes.get(name), after.attributes.get(name))]
    ]
    is_long = sum(growth) > _MOST_IN_A_ROW * len(games)
    return is_long and min(growth) >= 0 and 2 * sum(n > 0 for n in growth) > len(growth)
