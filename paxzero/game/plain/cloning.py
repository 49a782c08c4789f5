"""A deep copy that is fast enough for a search, and that keeps what Python's own copies break.

Pickling makes new strings and tuples, and both it and `copy.deepcopy` duplicate a module's
objects, so that `piece is KING` becomes false. Both also part a NumPy view from its array, and
`deepcopy` leaves a closure with the original's state.
"""

import copy
import dataclasses
import enum
import functools
import itertools
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from types import BuiltinMethodType, CellType, FunctionType, ModuleType
from typing import Any, Self, TypeVar

import numpy as np

Value = TypeVar("Value")

# Types whose objects never change, and tuples, which are as fixed as what they hold
_ATOMS = {type(None), bool, int, float, complex, str, bytes, range}
_TUPLES = {tuple, frozenset}
_FROZEN: set[type] = set()  # dataclasses, which are likewise
_ONLY_LISTS = {list}
# A class with one of these has its own way to be copied. A frozen dataclass is given the last two.
_HOOKS = ("__new__", "__reduce__", "__reduce_ex__", "__deepcopy__", "__getstate__", "__setstate__")


class CopiedOnWrite:
    """Its clone shares its contents, and it clones them itself before it changes them."""

    shared: Mapping[int, object]  # for that

    def sharing(self) -> Self:
        """Another object with the same contents."""
        raise NotImplementedError


def clone(value: Value, shared: Mapping[int, object]) -> Value:
    """A copy that has nothing in common with `value` but constants and `shared` objects, by id."""
    return _clone(value, {}, shared)


def _clone(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    if (key := id(value)) in copies:
        return copies[key]
    if key in shared:
        return value
    kind = type(value)
    return (_BY_TYPE.get(kind) or _classify(kind))(value, copies, shared)


def _are_constant(values: Collection[Any]) -> bool:
    """This runs at the speed of C, which matters most for a board of numbers or a log of moves."""
    if _ATOMS.issuperset(map(type, values)):
        return True
    kinds = set(map(type, values))
    held: list[Any] = []
    for kind in kinds - _ATOMS:
        if kind not in _TUPLES and kind not in _FROZEN:
            return False
        alike: Any = values if len(kinds) == 1 else [each for each in values if type(each) is kind]
        if kind not in _TUPLES:
            attributes: Any = map(vars, alike)
            alike = map(dict.values, attributes)
        held += itertools.chain.from_iterable(alike)
    return _are_constant(held)


def _each(values: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> list[Any]:
    return [v if type(v) in _ATOMS else _clone(v, copies, shared) for v in values]


def _sequence(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    copies[id(value)] = new = value.copy()
    if not _are_constant(value):
        new.clear()
        new += _each(value, copies, shared)
    return new


def _list(value: list[Any], copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    """With a quick way for the usual board: rows of constants, which nothing else refers to."""
    if value and type(value[0]) is list and _ONLY_LISTS.issuperset(map(type, value)):
        rows = dict(zip(map(id, value), map(list.copy, value), strict=False))
        if (
            len(rows) == len(value)
            and _ATOMS.issuperset(map(type, itertools.chain.from_iterable(value)))
            and copies.keys().isdisjoint(rows)
            and shared.keys().isdisjoint(rows)
        ):
            copies |= rows
            return copies.setdefault(id(value), list(rows.values()))
    return _sequence(value, copies, shared)


def _set(value: set[Any], copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    new = value.copy() if _are_constant(value) else set(_each(value, copies, shared))
    return copies.setdefault(id(value), new)


def _dict(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    copies[id(value)] = new = value.copy()
    if _are_constant(value):
        if not _are_constant(value.values()):
            for key, each in zip(value, _each(value.values(), copies, shared), strict=True):
                new[key] = each
    else:
        new.clear()
        keys, values = _each(value, copies, shared), _each(value.values(), copies, shared)
        for key, each in zip(keys, values, strict=True):
            new[key] = each
    return new


def _tuple(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    if _are_constant(value):
        return value
    base = tuple if isinstance(value, tuple) else frozenset
    return copies.setdefault(id(value), base.__new__(type(value), _each(value, copies, shared)))


def _array(value: np.ndarray, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    base = value.base
    if value.dtype.hasobject:
        copies[id(value)] = new = np.empty(value.shape, value.dtype)
        for index, each in zip(np.ndindex(new.shape), _each(value.flat, copies, shared)):  # noqa: B905
            new[index] = each
    elif type(base) is np.ndarray and base.flags.forc and value.size:
        offset = value.__array_interface__["data"][0] - base.__array_interface__["data"][0]
        memory = _clone(base, copies, shared).ravel("K")
        copies[id(value)] = new = np.ndarray(
            value.shape, value.dtype, memory, offset, value.strides
        )
    else:
        copies[id(value)] = new = value.copy("K")
    return new


def _instance(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    copies[id(value)] = new = object.__new__(type(value))
    attributes = new.__dict__
    for name, each in value.__dict__.items():
        attributes[name] = each if type(each) in _ATOMS else _clone(each, copies, shared)
    return new


def _frozen_instance(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    return value if _are_constant(vars(value).values()) else _instance(value, copies, shared)


def _instance_with_slots(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    copies[id(value)] = new = object.__new__(type(value))
    state: Any = object.__getstate__(value)
    for attributes in filter(None, state if isinstance(state, tuple) else [state]):
        for name, each in attributes.items():
            each = each if type(each) in _ATOMS else _clone(each, copies, shared)
            object.__setattr__(new, name, each)
    return new


def _function(value: FunctionType, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    if not (value.__closure__ or value.__defaults__):
        return value
    cells = tuple(_each(value.__closure__ or (), copies, shared))
    defaults = _clone(value.__defaults__, copies, shared)
    new = FunctionType(value.__code__, value.__globals__, value.__name__, defaults, cells)
    new.__kwdefaults__ = value.__kwdefaults__
    return copies.setdefault(id(value), new)


def _cell(value: CellType, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    copies[id(value)] = new = CellType()
    new.cell_contents = _clone(value.cell_contents, copies, shared)
    return new


def _built_in_method(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    """Such as `self.push = self.stack.append`."""
    owner = _clone(value.__self__, copies, shared)
    return value if owner is value.__self__ else getattr(owner, value.__name__)


def _by_deepcopy(value: Any, copies: dict[int, Any], shared: Any) -> Any:
    return copy.deepcopy(value, ChainMap(copies, shared))  # type: ignore[arg-type]


def _copied_on_write(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    new = value.sharing()
    new.shared = shared
    return new


def _itself(value: Any, copies: dict[int, Any], shared: Mapping[int, object]) -> Any:
    return value


_BY_TYPE: dict[type, Callable[..., Any]] = {
    **dict.fromkeys(_ATOMS, _itself),
    **dict.fromkeys(_TUPLES, _tuple),
    list: _list,
    deque: _sequence,
    **dict.fromkeys((dict, defaultdict, OrderedDict, Counter), _dict),
    set: _set,
    np.ndarray: _array,
    FunctionType: _function,
    CellType: _cell,
    BuiltinMethodType: _built_in_method,
}


@functools.cache
def is_frozen(kind: Any) -> bool:
    """Is it a frozen dataclass whose objects are equal only if all their fields are?"""
    options = vars(kind).get("__dataclass_params__")
    is_a_value = options is not None and options.frozen and options.eq
    return is_a_value and all(field.compare for field in dataclasses.fields(kind))


def _classify(kind: type) -> Callable[..., Any]:
    """For a type that has not come up before."""
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    hooks = _HOOKS[:-2] if dataclasses.is_dataclass(kind) and has_slots else _HOOKS
    is_ordinary = all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in hooks)
    way: Callable[..., Any] = _by_deepcopy
    if issubclass(kind, enum.Enum | type | ModuleType | np.number | np.bool_):
        _ATOMS.add(kind)
        way = _itself
    elif issubclass(kind, CopiedOnWrite):
        way = _copied_on_write
    elif issubclass(kind, tuple) and not kind.__dictoffset__:  # a named tuple
        _TUPLES.add(kind)
        way = _tuple
    elif is_ordinary and has_slots:
        way = _instance_with_slots
    elif is_ordinary and is_frozen(kind):  # type: ignore[arg-type]
        _FROZEN.add(kind)
        way = _frozen_instance
    elif is_ordinary and kind.__dictoffset__:
        way = _instance
    _BY_TYPE[kind] = way
    return way
