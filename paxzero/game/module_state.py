"""All that a game's class can reach outside its own objects: globals and class attributes.

The rules depend on these as much as on the file. A script may have switched a variant on, so
another process that imports the file can get other rules. And a copy of a position must leave
these objects alone, or `piece is KING` stops being true. Nothing here loads JAX.
"""

import dis
import functools
import gc
import hashlib
import importlib
import logging
import pickle
import re
import reprlib
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from paxzero.base.reloading import is_the_user_s

_LITERALS = frozenset({type(None), bool, int, float, complex, str, bytes})
# Through these, a method, a property, a partial function or a decorator holds the user's code.
_WRAPPED = ("__wrapped__", "__func__", "fget", "func", "args", "keywords")
_MOST_OBJECTS_IN_A_LIBRARY_S = 100_000
_ADDRESS = re.compile(r"0x[0-9a-fA-F]+")


class Variable(NamedTuple):
    """A module's global or, with an `owner`, an attribute of that class."""

    module: str
    owner: str
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


# By class: the variables that its rules were seen to change, such as a memo or a lazy table
_caches: dict[type, set[Variable]] = defaultdict(set)


class ModuleState:
    """As it is when this is made."""

    def __init__(self, game_class: type) -> None:
        self.digests: dict[Variable, bytes] = {}  # equal in any process, for equal values
        self.objects: dict[int, object] = {}  # by id: all that the variables hold, at any depth
        self.uses_hashes = False  # does it have or make a set, or call `hash` or `id`?
        self._caches = _caches[game_class]
        self._modules: set[ModuleType] = set()  # those whose code is part of the rules
        self._values: dict[Variable, object] = {}
        self._labels: dict[int, str] = {}
        self._unread: deque[Variable] = deque()
        self._bases = {base.__module__ for base in game_class.__mro__}
        self._digest("", game_class)
        while self._unread:
            variable = self._unread.popleft()
            self.digests[variable] = self._digest(str(variable), self._values[variable])

    def differences(self, others: dict[Variable, bytes]) -> list[Variable]:
        """The variables for which `others` has no digest, or another one."""
        return [name for name, digest in self.digests.items() if others.get(name) != digest]

    def changes(self, others: dict[Variable, bytes]) -> list[Variable]:
        """The `differences` that can change the rules, so not those in the rules' own caches."""
        return [name for name in self.differences(others) if name not in self._caches]

    def note_caches(self, before_play: "ModuleState") -> None:
        """Whatever has changed since then was changed by playing."""
        self._caches.update(self.differences(before_play.digests))

    def files(self) -> list[Path]:
        """The user's source files whose code is part of the rules."""
        paths = (Path(str(module.__file__)) for module in self._modules if is_the_user_s(module))
        return list(filter(Path.is_file, paths))

    def dump(self, variables: Iterable[Variable]) -> bytes:
        """Their values for `restore`, in one pickle so that they share what they share here."""
        return pickle.dumps({variable: self._values[variable] for variable in variables})

    def _digest(self, place: str, root: object) -> bytes:
        """An object that was met before counts by where it was met, so that sharing counts too."""
        digest, unread, count = hashlib.sha256(), [root], 0
        while unread:
            value = unread.pop()
            if (text := self._labels.get(id(value))) is None:
                self.objects[id(value)] = value
                text, parts = self._take_apart(value)
                if type(value) not in _LITERALS and not isinstance(value, tuple | frozenset):
                    self._labels[id(value)] = f"{place}#{(count := count + 1)}"
                if _LITERALS.issuperset(map(type, parts)):
                    text += repr(parts)
                else:
                    text += f"/{len(parts)}"
                    unread += parts
            digest.update(text.encode(errors="backslashreplace") + b"\0")
        return digest.digest()

    def _take_apart(self, value: Any) -> tuple[str, list[Any]]:
        """Some text that describes it, and the objects that it holds."""
        kind = type(value)
        if kind in _LITERALS:
            return repr(value), []
        if isinstance(value, ModuleType):
            if self._is_of_the_rules(value.__name__) and value.__name__ != "__main__":
                self._note(value.__name__, "", vars(value), vars(value))
            else:
                self.objects |= {id(each): each for each in list(vars(value).values())}
            return value.__name__, []
        if isinstance(value, type):
            if not self._is_of_the_rules(value.__module__):
                return f"{value.__module__}.{value.__qualname__}", []
            self._note(value.__module__, value.__qualname__, vars(value), vars(value))
            return value.__qualname__, list(value.__bases__)
        if kind is FunctionType:
            return value.__qualname__, self._parts_of_a_function(value)
        if kind is CodeType:
            return value.co_code.hex(), [value.co_names, value.co_consts]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return f"{value.dtype}{value.shape}", [
                hashlib.sha256(np.asarray(value).tobytes()).digest()
            ]
        if isinstance(value, np.ndarray):
            return str(value.shape), value.ravel().tolist()
        if isinstance(value, dict):
            return kind.__name__, [*value, *value.values()]
        if isinstance(value, set | frozenset):
            self.uses_hashes |= not all(isinstance(each, int) for each in value)
            return kind.__name__, sorted(value, key=_without_addresses)
        if isinstance(value, list | tuple | deque):
            return kind.__name__, list(value)
        if self._is_of_the_rules(kind.__module__) or kind.__name__.endswith("Namespace"):
            return "", [kind, *_attributes(value)]
        if isinstance(value, logging.Logger):  # whose level and handlers differ between processes
            return value.name, []
        self._share_contents(value)
        wrapped = [getattr(value, name) for name in _WRAPPED if name in dir(value)]
        return kind.__name__ if wrapped else _without_addresses(value), wrapped

    def _share_contents(self, root: object) -> None:
        """Of a library's object, such as the results in a `functools.cache`."""
        unread, limit = gc.get_referents(root), len(self.objects) + _MOST_OBJECTS_IN_A_LIBRARY_S
        while unread and len(self.objects) < limit:
            value = unread.pop()
            is_code = isinstance(value, type | ModuleType | FunctionType)
            if not is_code and id(value) not in self.objects:
                self.objects[id(value)] = value
                unread += gc.get_referents(value)

    def _parts_of_a_function(self, function: FunctionType) -> list[Any]:
        module = function.__globals__.get("__name__", "")
        if not self._is_of_the_rules(module):
            return [function.__wrapped__] if hasattr(function, "__wrapped__") else []
        used, imported = _names_in(function.__code__)
        self._note(module, "", function.__globals__, used)
        self.uses_hashes |= not used.isdisjoint(("set", "frozenset", "hash", "id"))
        for name in filter(self._is_of_the_rules, imported):
            self._take_apart(sys.modules[name])
        cells = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        return [function.__code__, *defaults, *cells, *vars(function).values()]

    def _note(self, module: str, owner: str, namespace: Any, names: Iterable[str]) -> None:
        """Put these variables in the queue. Python's own notes, such as `__doc__`, are left out."""
        self._modules.add(sys.modules[module])
        for name in sorted(namespace.keys() & set(names)):
            variable, value = Variable(module, owner, name), namespace[name]
            is_a_note = name.startswith("__") and not isinstance(value, FunctionType)
            if not is_a_note and variable not in self._values:
                self._values[variable] = value
                self._unread.append(variable)

    def _is_of_the_rules(self, name: str) -> bool:
        """The user's modules are, and those of the game's classes, wherever they are installed."""
        if name not in sys.modules or name.partition(".")[0] in ("paxzero", "pax", "builtins"):
            return False
        return name in self._bases or name == "__main__" or _is_a_user_s_file(sys.modules[name])


def restore(dumped: bytes) -> None:
    """Give this process the values from a `ModuleState.dump` of its parent's."""
    for (module, owner, name), value in pickle.loads(dumped).items():
        path = owner.split(".") if owner else []
        setattr(functools.reduce(getattr, path, importlib.import_module(module)), name, value)


_is_a_user_s_file = functools.lru_cache(maxsize=1024)(is_the_user_s)


@functools.lru_cache(maxsize=4096)
def _names_in(code: CodeType) -> tuple[frozenset[str], tuple[str, ...]]:
    """The globals that it reads, with `set` for a set's braces, and the modules that it imports."""
    instructions = list(_instructions(code))
    braces = {"set" for i in instructions if i.opname == "BUILD_SET"}
    return (
        frozenset(i.argval for i in instructions if i.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
        | braces,
        tuple(i.argval for i in instructions if i.opname == "IMPORT_NAME"),
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _attributes(instance: object) -> list[Any]:
    """Their names and values, from its `__dict__` and its `__slots__`."""
    state = object.__getstate__(instance)
    dicts = state if isinstance(state, tuple) else [state]
    return [part for each in dicts if isinstance(each, dict) for i in each.items() for part in i]


def _is_filled(cell: Any) -> bool:
    return cell != type(cell)()


def _without_addresses(value: object) -> str:
    return _ADDRESS.sub("", _SAFE_REPR.repr(value))


_SAFE_REPR = reprlib.Repr()  # which survives a `__repr__` that raises
_SAFE_REPR.maxother = _SAFE_REPR.maxstring = _SAFE_REPR.maxtuple = 10_000
