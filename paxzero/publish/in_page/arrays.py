"""`jax.Array` and `jax.numpy` on NumPy: never changed in place, 32 bits wide, safe to index."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from paxzero.publish.in_page.absent import PartialModule

_NARROW = {np.dtype(f"{kind}8"): np.dtype(f"{kind}4") for kind in "iuf"}
_IN_PLACE = "add sub mul truediv floordiv mod pow lshift rshift and or xor"


class Array(np.ndarray):
    """What a game's methods find in its attributes."""

    @property
    def at(self) -> "_Entries":
        """As in `board.at[row, column].set(1)`."""
        return _Entries(self, ...)

    def __getitem__(self, index: Any) -> Any:
        return self.at[index].get()

    def __iter__(self) -> Iterator[Any]:
        return map(as_array, np.asarray(self))


for _name in _IN_PLACE.split():
    setattr(Array, f"__i{_name}__", getattr(np.ndarray, f"__{_name}__"))


def as_array(value: Any) -> Array:
    """`jax.device_put` for one array or number."""
    array = np.asarray(value)
    return array.astype(_NARROW.get(array.dtype, array.dtype), copy=False).view(Array)


class _Entries:
    """Beyond the edge, JAX reads the nearest entry and writes nothing."""

    def __init__(self, array: Array, index: Any) -> None:
        self._array, self._index = np.asarray(array), index

    def __getitem__(self, index: Any) -> "_Entries":
        self._index = index
        return self

    def get(self, mode: str | None = None, fill_value: Any = 0, **options: Any) -> Array:
        if mode is None and not options:
            try:
                return as_array(self._array[self._index])
            except IndexError:
                pass
        places, is_inside = self._places(**options)
        found = self._array.reshape(-1)[places]
        return as_array(np.where(is_inside, found, fill_value) if mode == "fill" else found)

    def _update(
        self, combine: np.ufunc | None, values: Any, mode: Any = None, **options: Any
    ) -> Array:
        places, is_inside = self._places(**options)
        is_inside |= mode == "clip"
        new = self._array.flatten()
        values = np.broadcast_to(np.asarray(values).astype(new.dtype), places.shape)[is_inside]
        if combine is None:
            new[places[is_inside]] = values
        else:
            combine.at(new, places[is_inside], values)
        return as_array(new.reshape(self._array.shape))

    set = functools.partialmethod(_update, None)
    add = functools.partialmethod(_update, np.add)
    subtract = functools.partialmethod(_update, np.subtract)
    mul = multiply = functools.partialmethod(_update, np.multiply)
    min = functools.partialmethod(_update, np.minimum)
    max = functools.partialmethod(_update, np.maximum)

    def _places(self, wrap_negative_indices: bool = True, **_hints: Any) -> tuple[Any, Any]:
        """The nearest place in the flat array for each entry, and whether it is the entry's own."""
        shape = self._array.shape
        parts = self._index if isinstance(self._index, tuple) else (self._index,)
        spans = [_axes_taken(part) for part in parts]
        index, is_inside, axis, last = list(parts), np.True_, 0, (0, 0)
        for number, part in enumerate(parts):
            if np.asarray(part).dtype.kind in "iu":
                wanted, size = np.asarray(part).astype(np.intp), shape[axis]
                wanted = wanted + size * ((wanted < 0) & wrap_negative_indices)
                index[number] = np.clip(wanted, 0, size - 1)
                is_inside = is_inside & (index[number] == wanted)
                last = number, axis
            axis += len(shape) - sum(spans) if part is ... else spans[number]
        places = np.asarray(np.arange(self._array.size).reshape(shape)[tuple(index)])
        if np.all(is_inside):
            return places, np.ones(places.shape, bool)
        # Indexing [False, True] along one of those axes puts each flag where NumPy puts its entry.
        number, axis = last
        flags = np.broadcast_to(
            np.array([False, True]).reshape(2, *[1] * (len(shape) - axis - 1)),
            (*shape[:axis], 2, *shape[axis + 1 :]),
        )
        index[number] = np.asarray(is_inside, np.intp)
        return places, np.array(flags[tuple(index)])


def _axes_taken(part: Any) -> int:
    """By one part of an index."""
    if part is None or part is ...:
        return 0
    return np.ndim(part) if np.asarray(part).dtype == bool else 1


def _returning_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(*arguments: Any, precision: Any = None, **named: Any) -> Any:
        result = function(*arguments, **named)
        if isinstance(result, tuple | list):
            return type(result)(as_array(x) if isinstance(x, np.ndarray) else x for x in result)
        return as_array(result) if isinstance(result, np.ndarray | np.generic) else result

    return wrapped


def _padded(found: np.ndarray, size: int | None, fill_value: Any) -> np.ndarray:
    return found if size is None else np.append(found, np.full(size, fill_value or 0))[:size]


def _take(a: Any, indices: Any, axis: int | None = None, mode: Any = None, **options: Any) -> Array:
    a, axis = (as_array(a).reshape(-1), 0) if axis is None else (as_array(a), axis)
    return a.at[(*[slice(None)] * (axis % a.ndim), indices)].get(mode or "fill", **options)


_UNLIKE_NUMPY: dict[str, Callable[..., Any]] = {
    "argsort": lambda a, axis=-1, stable=True: np.argsort(a, axis, stable=True),
    "bincount": lambda x, weights=None, minlength=0, length=None: _padded(
        np.bincount(np.maximum(x, 0), weights, minlength), length, 0
    ),
    "flatnonzero": lambda a, size=None, fill_value=0: _padded(np.flatnonzero(a), size, fill_value),
    "nonzero": lambda a, size=None, fill_value=0: tuple(
        _padded(axis, size, fill_value) for axis in np.nonzero(a)
    ),
    "take": _take,
    "take_along_axis": lambda a, indices, axis=-1, mode=None: np.take_along_axis(
        as_array(a), np.asarray(indices), axis
    ),
}


class JaxNumpy(PartialModule):
    """`jax.numpy`."""

    ndarray = Array

    def __getattr__(self, name: str) -> Any:
        found = _UNLIKE_NUMPY.get(name) or getattr(np, name, None)
        if name.startswith("__") or (found is None and name != "newaxis"):
            return super().__getattr__(name)
        if callable(found) and not isinstance(found, type):
            found = _returning_arrays(found)
        setattr(self, name, found)
        return found
