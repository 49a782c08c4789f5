"""What is no board, such as hands, a market, scores and dice, as panels under its own names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Game, Position, choices_in, positions_in
from paxzero.picture.sides import Sides
from paxzero.picture.values import COLOURS, Entries, Fields, Items, is_a_card, label_for, members, name_of, title_of, words_for

Panel = dict[str, Any]
_MOST_IN_A_ROW = 12  # more words than this are counted by kind, as a deck is
_MOST_ITEMS, _MOST_PANELS = 64, 40
_FEWEST_MOVES, _CLEAR_SHARE = 3, 0.6
_DICE = re.compile(r"\b(die|dice|roll|rolls|rolled)\b", re.IGNORECASE)


class Panels(NamedTuple):
    sides: Sides
    hidden: frozenset[str]
    constants: dict[str, Any]  # hidden for as long as they have these values
    clickable: frozenset[str]  # the attributes from which moves take what they name

    @classmethod
    def find(cls, games: Sequence[Game], sides: Sides, on_the_board: Collection[str]) -> Self:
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
        return cls(sides, frozenset(hidden), constants, _taken_from(games))

    def draw(self, position: Position, names: Sequence[str]) -> list[Panel]:
        """What all share comes first. Each player's numbers are in one panel."""
        panels: dict[tuple[int, str], Panel] = {}
        for name, whole in position.attributes.items():
            if name in self.hidden or self.constants.get(name, self) == whole:
                continue
            seats = self.sides.shares.get(name, {})
            is_shared_out = seats and {key for key, _ in members(whole)} == set(seats)
            shares = [(seats[k], v) for k, v in members(whole)] if is_shared_out else [(-1, whole)]
            for seat, value in shares:
                is_clickable = name in self.clickable and seat in (-1, position.player)
                is_a_player = seat >= 0 and isinstance(value, Fields) and not value.text
                for label, part in members(value) if is_a_player else [(name, value)]:
                    for title, items in _groups(label_for(label), part, is_clickable):
                        panel = panels.setdefault((seat, title), _panel(title, seat, names))
                        panel["items"] += items[:_MOST_ITEMS] + ["…"] * (len(items) > _MOST_ITEMS)
        order = sorted(panels, key=lambda key: (key[0], bool(key[1])))
        return [panels[key] for key in order[:_MOST_PANELS]]


def _panel(title: str, seat: int, names: Sequence[str]) -> Panel:
    if seat < 0:
        return {"label": title[:1].upper() + title[1:], "items": []}
    name = names[seat] if names else f"Player {seat + 1}"
    return {"label": ": ".join(filter(None, [name, title])), "player": seat, "items": []}


def _groups(label: str, value: Any, is_clickable: bool) -> Iterator[tuple[str, list[Any]]]:
    """Panels' titles with their items. A single value goes with others, under no title."""
    parts = members(value)
    if isinstance(value, str) and "\n" in value:
        yield label, [{"card": "", "text": value}]
    elif not isinstance(value, tuple) or is_a_card(value):
        yield "", [_item(label, value, is_clickable) | {"label": label}]
    elif any(_is_a_collection(part) for _, part in parts):
        for key, part in parts:
            for title, items in _groups(f"{label} {label_for(key)}", part, is_clickable):
                yield title or label, items if title else [items[0] | {"label": label_for(key)}]
    elif isinstance(value, Entries):
        yield label, [_entry(label, key, part, is_clickable) for key, part in parts]
    elif len(value) > _MOST_IN_A_ROW and all(type(part) is bool for part in value):
        yield label, [{"text": str(index)} for index, is_true in parts if is_true]
    elif len(value) > _MOST_IN_A_ROW and not any(
        type(part) in (int, float, bool) for part in value
    ):
        counts = sorted(Counter(value).items(), key=lambda entry: words_for(entry[0]))
        yield label, [_item(label, part, is_clickable) | {"count": n} for part, n in counts]
    else:
        yield label, [_item(label, part, is_clickable) for part in value]


def _is_a_collection(value: Any) -> bool:
    return isinstance(value, Items | Entries) and not (
        isinstance(value, Fields) and (is_a_card(value) or not any(members(v) for _, v in value))
    )


def _entry(label: str, key: Any, value: Any, is_clickable: bool) -> dict[str, Any]:
    """Of a dict. A number of things that have a colour, or can be clicked, is their count."""
    if type(value) is int and isinstance(key, str) and (is_clickable or key.lower() in COLOURS):
        return _item(label, key, is_clickable) | {"count": value, "is_dim": not value}
    return _item(label, value, False) | {"label": label_for(key)}


def _item(label: str, value: Any, is_clickable: bool) -> dict[str, Any]:
    words = words_for(value)
    item: dict[str, Any] = {"card" if is_clickable else "text": words}
    if isinstance(value, Fields) and not value.text:
        rest = [f"{label_for(key)} {words_for(v)}" for key, v in value if key != "name"]
        item = {"card": title_of(value), "text": "\n".join(rest)}
    elif type(value) is int and value > 0 and _DICE.search(label):
        item = {"die": value}
    elif words.lower() in COLOURS:
        item = {"colour": words.lower()}
    return item | ({"name": name_of(value)} if is_clickable else {})


def _names_in(value: Any) -> set[str]:
    """At any depth. A dict of counts holds its keys."""
    if not isinstance(value, tuple) or is_a_card(value):
        return {name_of(value)}
    is_counted = type(value) is Entries and all(type(part) is int for _, part in value)
    return set().union(*(_names_in(key if is_counted else part) for key, part in members(value)))


def _taken_from(games: Sequence[Game]) -> frozenset[str]:
    """The collections that mostly change when a move names something in them.

    Only words count, since a move's number may be in a list by chance.
    """
    changes = defaultdict(list)
    for before, move, after in choices_in(games):
        words = {part for part in move.parts if isinstance(part, str)}
        for name, value in before.attributes.items() if words else ():
            if isinstance(value, tuple) and words & _names_in(value):
                changes[name].append(value != after.attributes.get(name))
    return frozenset(
        name
        for name, seen in changes.items()
        if len(seen) >= _FEWEST_MOVES and sum(seen) >= _CLEAR_SHARE * len(seen)
    )


def _is_a_log(games: Sequence[Game], name: str) -> bool:
    """Does it only grow, and with most moves?"""
    growth = [
        len(new) - len(old) if isinstance(old, tuple) and isinstance(new, tuple) else -1
        for before, _, after in choices_in(games)
        for old, new in [(before.attributes.get(name), after.attributes.get(name))]
    ]
    is_long = sum(growth) > _MOST_IN_A_ROW * len(games)
    return is_long and min(growth) >= 0 and 2 * sum(n > 0 for n in growth) > len(growth)
