"""Takes apart any value that rules may hold, and writes it alike in every process."""

import enum
import functools
import numbers
import re
from collections import deque
from collections.abc import Collection, Mapping, Set
from random import Random
from types import ModuleType
from typing import Any

import numpy as np

from paxzero.game.plain.cloning import is_frozen
from paxzero.game.plain_game import PlainGame

ATOM, SEQUENCE, SET, MAPPING, OBJECT = "atom", "sequence", "set", "mapping", "object"
CUT_SHORT = "..."
_DEEPEST = 5  # levels of a value that its word describes
_NO_DATA = (type, ModuleType, Random, np.random.Generator, np.random.RandomState)
_NUMBER = re.compile(r"(?<![\d.])-?\d+")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


@functools.cache
def _sort_of_type(kind: type) -> str:
    if issubclass(kind, (str, bytes, numbers.Number, np.generic, enum.Enum, *_NO_DATA)):
        return ATOM
    if issubclass(kind, list | tuple | deque | range | bytearray | np.ndarray):
        return SEQUENCE
    if issubclass(kind, Mapping):
        return MAPPING
    if issubclass(kind, Set):
        return SET
    has_attributes = kind.__dictoffset__ or _slots(kind)  # type: ignore[arg-type]
    is_code = any("__call__" in vars(base) for base in kind.__mro__)
    return OBJECT if has_attributes and not is_code else ATOM


def sort_of(value: Any) -> str:
    """ATOM, SEQUENCE, SET, MAPPING or OBJECT."""
    sort = _sort_of_type(type(value))  # type: ignore[arg-type]
    return ATOM if isinstance(value, np.ndarray) and not value.ndim else sort


@functools.cache
def _slots(kind: type) -> tuple[str, ...]:
    declared = (vars(base).get("__slots__", ()) for base in kind.__mro__)
    names = (name for each in declared for name in ([each] if isinstance(each, str) else each))
    return tuple(name for name in names if not name.startswith("__"))


def attributes(value: Any) -> dict[str, Any]:
    """Of an OBJECT, from its `__dict__` and its `__slots__`. Do not change the result."""
    own = getattr(value, "__dict__", {})
    slots = _slots(type(value))  # type: ignore[arg-type]
    return {n: getattr(value, n) for n in slots if hasattr(value, n)} | own if slots else own


def items(value: Any) -> Any:
    """Of a SEQUENCE or a SET, with NumPy's numbers as Python's."""
    return value.tolist() if isinstance(value, np.ndarray) else value


def fields(value: Any) -> Mapping[Any, Any]:
    """An OBJECT's values by name, a MAPPING's by key, a SEQUENCE's by index. Others have none."""
    sort = sort_of(value)
    if sort == OBJECT:
        return attributes(value)
    return value if sort == MAPPING else dict(enumerate(items(value))) if sort == SEQUENCE else {}


def is_number(value: Any) -> bool:
    """Booleans and integer enums are, since Python takes them for equal to their numbers."""
    return isinstance(value, int | float | np.number | np.bool_ | numbers.Real)


def is_whole(value: Any) -> bool:
    """Could it be a coordinate?"""
    return type(value) is int or isinstance(value, np.integer)


def is_fixed(value: Any) -> bool:
    """Can it never change, and is it like every value that equals it? Then it can key a cache."""
    if isinstance(value, tuple | frozenset):
        return all(map(is_fixed, value))
    if sort_of(value) == ATOM:
        return not isinstance(value, np.ndarray)
    return is_frozen(type(value)) and all(  # type: ignore[arg-type]
        map(is_fixed, attributes(value).values())
    )


def word(value: Any, levels: int = _DEEPEST, _within: tuple[int, ...] = ()) -> str:
    """Text that is the same for equal values, such as `Card(rank=7,suit=HEARTS)`.

    What lies more than `levels` deep, or leads back to where it came from, is CUT_SHORT.
    """
    sort = sort_of(value)
    if sort == ATOM:
        return _word_of_an_atom(value)
    if len(_within) >= levels or id(value) in _within or isinstance(value, PlainGame):
        return CUT_SHORT
    within = (*_within, id(value))
    if sort == SEQUENCE:
        return f"({','.join([word(item, levels, within) for item in items(value)])})"
    if sort == SET:
        return f"{{{','.join(sorted(word(item, levels, within) for item in value))}}}"
    pairs = (
        f"{word(key, levels, within)}={word(each, levels, within)}"
        for key, each in fields(value).items()
    )
    return f"{type(value).__name__ * (sort == OBJECT)}({','.join(sorted(pairs))})"


def _word_of_an_atom(value: Any) -> str:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | np.integer | np.bool_):
        return str(int(value))
    if is_number(value):
        return str(int(value)) if float(value).is_integer() else f"{float(value):.6g}"
    if isinstance(value, enum.Enum):
        return str(value.name)
    if callable(value) or isinstance(value, _NO_DATA):
        return getattr(value, "__qualname__", type(value).__name__)
    return _ADDRESS.sub("", str(value))


def in_order(text: str) -> str:
    """A key for sorting words, by which 9 comes before 10."""
    return _NUMBER.sub(lambda number: f"{int(number[0]) + 10**9:012d}", text)


def own_name(value: Any) -> str:
    """The text in a record's `name`, if it has one."""
    name = getattr(value, "name", None) if sort_of(value) != ATOM else None
    return name if isinstance(name, str) else ""


def tidy_name(value: Any, known_by_name: Collection[str] = (), joint: str = "-") -> str:
    """For people, without spaces or commas: `wall-3-4-h`, or `2:3-3:4` for a pair of pairs.

    Of the classes in `known_by_name`, only the `name` is written. `joint` stands between parts.
    """
    return re.sub(r'[\s,;"]+', "-", _name(value, _DEEPEST, known_by_name, joint).strip()) or "none"


def _name(value: Any, depth: int, known_by_name: Collection[str], joint: str) -> str:
    sort, kind = sort_of(value), type(value)
    if isinstance(value, enum.Enum) and getattr(kind.__str__, "__module__", "enum") == "enum":
        return str(value.name)
    if sort == ATOM or not depth or (kind.__str__ is not object.__str__ and kind is not np.ndarray):
        return re.sub(r",\s+", ":", _ADDRESS.sub("", str(value)))
    if kind.__name__ in known_by_name and own_name(value):
        return own_name(value)
    parts = (
        sorted(value, key=lambda v: in_order(word(v))) if sort == SET else fields(value).values()
    )
    written = (_name(part, depth - 1, known_by_name, joint) for part in parts if part is not None)
    names = list(filter(None, written))
    are_numbers = all(map(is_whole, parts))
    if sort == OBJECT and not (are_numbers and depth < _DEEPEST and len(names) > 1):
        names = [kind.__name__] * (depth == _DEEPEST or not names) + names
        are_numbers = False
    doubles_a_minus = any(name.startswith(joint) for name in names)
    return (":" if are_numbers or doubles_a_minus else joint).join(names)


def bare_name(text: str) -> tuple[str, ...]:
    """Its words and numbers, which is all that must match where a person types a move."""
    return tuple(re.findall(r"(?<![\w)\]])-\d+|\d+|[^\W\d_]+", text.casefold()))
