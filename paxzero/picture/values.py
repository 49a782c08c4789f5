"""A game's attributes as values that can be compared and counted, and words for them."""

import enum
from collections import deque
from collections.abc import Mapping, Set
from types import ModuleType
from typing import Any

from paxzero.game.natural.values import attributes
from paxzero.game.plain_game import PlainGame

COLOURS = (
    *("white", "black", "red", "blue", "green", "yellow", "purple", "orange", "teal", "pink"),
    *("brown", "grey", "gray", "cyan", "lime", "navy", "gold"),
)
_DEEPEST = 6


class Items(tuple[Any, ...]):
    """Of a list or a set."""


class Entries(tuple[tuple[Any, Any], ...]):
    """The keys and values of a dict."""


class Fields(Entries):
    """The names and values of an object, and its `text` if it has one of its own."""

    text = ""


def plain_value(value: Any, depth: int = 0) -> Any:
    """Enums become their names. An object that prints as several lines becomes that text."""

    def each(values: Any) -> list[Any]:
        return [plain_value(item, depth + 1) for item in values]

    if isinstance(value, enum.Enum):
        return str(value.name).lower()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if depth > _DEEPEST or callable(value) or isinstance(value, ModuleType | PlainGame):
        return None
    if hasattr(value, "tolist"):
        return plain_value(value.tolist(), depth)
    if isinstance(value, Mapping):
        return Entries(zip(each(value), each(value.values()), strict=True))
    if isinstance(value, list | deque | bytearray):
        return Items(each(value))
    if isinstance(value, Set):
        return Items(sorted(each(value), key=repr))
    if isinstance(value, tuple) and not hasattr(value, "_fields"):
        return tuple(each(value))
    text = "" if type(value).__str__ is object.__str__ else str(value)
    named = {} if "\n" in text.strip() else _fields_of(value)
    if not named:
        return text or None
    fields = Fields(zip(named, each(named.values()), strict=True))
    fields.text = text
    return fields


def _fields_of(thing: Any) -> dict[str, Any]:
    return thing._asdict() if hasattr(thing, "_asdict") else attributes(thing)


def members(value: Any) -> list[tuple[Any, Any]]:
    """What it holds, with the names, keys or indexes. A number or a text holds nothing."""
    if isinstance(value, Entries):
        return list(value)
    return list(enumerate(value)) if isinstance(value, tuple) else []


def words_for(value: Any) -> str:
    """As people would write it."""
    if isinstance(value, Fields) and value.text:
        return value.text
    if isinstance(value, Entries):
        return ", ".join(f"{words_for(key)} {words_for(item)}" for key, item in value)
    if isinstance(value, tuple):
        return " ".join(map(words_for, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value)


def label_for(name: Any) -> str:
    """Such as "cards left" for the attribute _cards_left."""
    return name_of(name).replace("_", " ").strip()


def title_of(value: Any) -> str:
    """An object's `name`, if it has one."""
    return str(dict(value).get("name") or "") if isinstance(value, Fields) else ""


def is_a_card(value: Any) -> bool:
    """Is it an object with a name or a text of its own?"""
    return isinstance(value, Fields) and bool(value.text or title_of(value))


def name_of(value: Any) -> str:
    """By which both a move and a panel call it."""
    return title_of(value) or words_for(value)
