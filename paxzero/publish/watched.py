"""Finds which numbers of a game's state a Python method reads."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import jax.numpy as jnp
import numpy as np

_ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and or xor"
_OTHER_OPERATORS = "lt le eq ne gt ge neg pos abs invert"
_REARRANGEMENTS = ("T", "reshape", "ravel", "flatten", "transpose", "swapaxes", "squeeze")


class Watched:
    """Stands in for a JAX array. Its parts and arithmetic are watched too; other uses read all."""

    def __init__(self, whole: np.ndarray, places: Any, note: Callable[[np.ndarray], None]) -> None:
        """This is `whole.flat[places]`. `note` is told the flat places that are read."""
        self._whole, self._places, self._note = whole, np.asarray(places), note
        self.shape, self.ndim, self.size = self._places.shape, self._places.ndim, self._places.size
        self.dtype = whole.dtype

    def _part(self, places: Any) -> "Watched":
        return Watched(self._whole, places, self._note)

    def _read(self) -> Any:
        self._note(self._places.reshape(-1))
        return self._unnoted()

    def _unnoted(self) -> Any:
        return self._whole.reshape(-1)[self._places]

    def __getitem__(self, index: Any) -> "Watched":
        parts = index if isinstance(index, tuple) else (index,)
        return self._part(self._places[tuple(map(_plain, parts))])

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator["Watched"]:
        return map(self._part, self._places)

    def __jax_array__(self) -> Any:
        return jnp.asarray(self._read())

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """An array of watched numbers, so that `np.asarray(board)[cell]` reads one cell."""
        if dtype is not None or not self.ndim:
            return np.array(self._read(), dtype)
        numbers = np.fromiter(map(self._part, self._places.flat), object, self.size)
        return numbers.reshape(self.shape)

    def tolist(self) -> Any:
        return self.__array__().tolist()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "copy_to_host_async":  # which `device_get` tries
            raise AttributeError(name)
        if name not in _REARRANGEMENTS:
            return getattr(self.__jax_array__(), name)
        found = getattr(self._places, name)
        return (lambda *axes: self._part(found(*axes))) if callable(found) else self._part(found)


def _plain(value: Any) -> Any:
    return value._read() if isinstance(value, Watched) else value


def _reading(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: function(*map(_plain, operands))


def _elementwise(function: Callable[..., Any], order: int = 1) -> Callable[..., Any]:
    """Its result is watched too: reading an entry reads that entry of each operand."""

    def method(*operands: Any) -> Any:
        numbers = [x._unnoted() if isinstance(x, Watched) else x for x in operands]
        result = np.asarray(function(*numbers[::order]))

        def note(places: np.ndarray) -> None:
            for x in operands:
                if isinstance(x, Watched):
                    x._note(np.broadcast_to(x._places, result.shape).flat[places])

        watched = Watched(result, np.arange(result.size).reshape(result.shape), note)
        return watched if result.ndim else watched._read()

    return method


for _name in (*_ARITHMETIC.split(), *_OTHER_OPERATORS.split()):
    setattr(Watched, f"__{_name}__", _elementwise(getattr(operator, f"__{_name}__")))
for _name in _ARITHMETIC.split():
    setattr(Watched, f"__r{_name}__", _elementwise(getattr(operator, f"__{_name}__"), -1))
for _use in (bool, int, float, str, repr, format, divmod, hash, operator.index, operator.contains):
    setattr(Watched, f"__{_use.__name__}__", _reading(_use))
