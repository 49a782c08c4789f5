"""Modules named `jax` and `pax` that work on NumPy, one operation at a time.

They have what drawing code and paxzero's server use. The rules, the network and the search do not
run on them: those are compiled to JavaScript. The export checks a game's answers against JAX's.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from paxzero.publish.in_page import programs, trees
from paxzero.publish.in_page.absent import PartialModule
from paxzero.publish.in_page.arrays import Array, JaxNumpy, as_array
from paxzero.publish.in_page.trees import leaves, map_leaves


def _jit(function: Any = None, **options: Any) -> Any:
    """It runs as JavaScript, if the export saw it called with arrays of the same shapes."""
    if function is None:
        return functools.partial(_jit, **options)
    if options or not isinstance(function, FunctionType):  # a static argument may change
        return function
    program = programs.jit(function)

    @functools.wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **named) if named else program(*arguments)

    return run


def _vmap(function: Callable[..., Any], in_axes: Any = 0, out_axes: int = 0) -> Callable[..., Any]:
    def mapped(*arguments: Any) -> Any:
        axes = in_axes if isinstance(in_axes, Sequence) else [in_axes] * len(arguments)
        pairs = list(zip(arguments, axes, strict=True))
        count = next(np.shape(x)[a] for tree, a in pairs if a is not None for x in leaves(tree))
        rows = (
            function(*(tree if axis is None else _row(tree, row, axis) for tree, axis in pairs))
            for row in range(count)
        )
        return _stacked(list(rows), out_axes)

    return mapped


def _row(tree: Any, row: int, axis: int = 0) -> Any:
    return map_leaves(lambda leaf: as_array(np.take(leaf, row, axis)), tree)


def _stacked(rows: list[Any], axis: int = 0) -> Any:
    return map_leaves(lambda *parts: as_array(np.stack(parts, axis)), *rows)


def _while_loop(goes_on: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
    while goes_on(state := _device_put(state)):
        state = body(state)
    return state


def _fori_loop(lower: int, upper: int, body: Callable[..., Any], state: Any, **_: Any) -> Any:
    for index in range(lower, upper):
        state = body(as_array(index), _device_put(state))
    return state


def _scan(
    body: Callable[..., Any],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
    **_: Any,
) -> tuple[Any, Any]:
    order, rows = -1 if reverse else 1, []
    for row in range(length or len(leaves(xs)[0]))[::order]:
        init, result = body(_device_put(init), _row(xs, row))
        rows.append(result)
    return init, _stacked(rows[::order])


def _switch(index: Any, branches: Sequence[Callable[..., Any]], *operands: Any) -> Any:
    return branches[min(max(int(index), 0), len(branches) - 1)](*operands)


def _window(array: Any, starts: Sequence[Any], sizes: Sequence[int]) -> tuple[slice, ...]:
    """For a dynamic slice, which is moved so that it lies inside the array."""
    firsts = (
        min(max(int(start) + length * (int(start) < 0), 0), length - size)
        for start, size, length in zip(starts, sizes, array.shape, strict=True)
    )
    return tuple(slice(first, first + size) for first, size in zip(firsts, sizes, strict=True))


def _pad(array: Any, value: Any, edges: Sequence[Sequence[int]]) -> Array:
    """For each axis: how many to add before, after and between its entries. Fewer than 0 crop."""
    array = np.asarray(array)
    for axis, (before, after, between) in enumerate(edges):
        places = before + np.arange(array.shape[axis]) * (between + 1)
        rows, length = np.moveaxis(array, axis, 0), places[-1] + 1 + after
        padded = np.full((length, *rows.shape[1:]), value, array.dtype)
        is_kept = (places >= 0) & (places < length)
        padded[places[is_kept]] = rows[is_kept]
        array = np.moveaxis(padded, 0, axis)
    return as_array(array)


def _on_bits(function: Callable[[np.ndarray], Any], numbers: Any) -> Array:
    """The function gets them without a sign, and its results take their type."""
    numbers = np.asarray(as_array(numbers))
    unsigned = numbers.view(f"u{numbers.itemsize}")
    return as_array(np.asarray(function(unsigned)).astype(numbers.dtype))


def _device_put(tree: Any, *_: Any) -> Any:
    return map_leaves(as_array, tree)


def _eval_shape(function: Callable[..., Any], *arguments: Any) -> Any:
    def zeros(leaf: Any) -> Any:
        return np.zeros(leaf.shape, leaf.dtype) if isinstance(leaf, trees.Shaped) else leaf

    return _device_put(function(*_device_put(map_leaves(zeros, arguments))))


def _unchanged(value: Any) -> Any:
    return value


_JNP = JaxNumpy("jax.numpy")
_AS_IN_NUMPY = {
    **{f"bitwise_{name}": f"bitwise_{name}" for name in ("and", "or", "xor", "not")},
    **{"add": "add", "sub": "subtract", "mul": "multiply", "max": "maximum", "min": "minimum"},
    **{"shift_left": "left_shift", "shift_right_arithmetic": "right_shift"},
}
_MODULES: dict[str, dict[str, Any]] = {
    "pax": {"Module": trees.Module, "pure": trees.pure},
    "jax": {
        "Array": Array,
        "ShapeDtypeStruct": trees.Shaped,
        "block_until_ready": _unchanged,
        "config": SimpleNamespace(values={"jax_platforms": None}),
        "default_backend": lambda: "cpu",
        "default_device": SimpleNamespace(value=None),
        "device_get": lambda tree: map_leaves(np.asarray, tree),
        "device_put": _device_put,
        "ensure_compile_time_eval": contextlib.nullcontext,
        "eval_shape": _eval_shape,
        "jit": _jit,
        "vmap": _vmap,
    },
    "jax.lax": {
        **{name: getattr(_JNP, in_numpy) for name, in_numpy in _AS_IN_NUMPY.items()},
        "clz": lambda x: _on_bits(lambda bits: 8 * bits.itemsize - np.frexp(bits)[1], x),
        "cond": lambda flag, if_so, if_not, *operands: (if_so if flag else if_not)(*operands),
        "dynamic_slice": lambda x, starts, sizes: as_array(x)[_window(x, starts, sizes)],
        "dynamic_update_slice": lambda x, new, starts: (
            as_array(x).at[_window(x, starts, new.shape)].set(new)
        ),
        "fori_loop": _fori_loop,
        "map": lambda function, xs: _vmap(function)(xs),
        "optimization_barrier": _unchanged,
        "pad": _pad,
        "population_count": lambda x: _on_bits(np.bitwise_count, x),
        "reduce_or": lambda x, axes: as_array(np.bitwise_or.reduce(x, tuple(axes))),
        "scan": _scan,
        "select": lambda *operands: as_array(np.where(*operands)),
        "shift_right_logical": lambda x, n: _on_bits(lambda bits: bits >> np.asarray(n), x),
        "stop_gradient": _unchanged,
        "switch": _switch,
        "while_loop": _while_loop,
    },
    "jax.nn": {
        "one_hot": lambda x, count, dtype=np.float32: as_array(
            np.equal.outer(x, np.arange(count)).astype(dtype)
        )
    },
    "jax.tree": {
        "flatten": trees.flatten,
        "leaves": leaves,
        "map": map_leaves,
        "structure": lambda tree: trees.flatten(tree)[1],
        "unflatten": trees.Structure.unflatten,
    },
    "jax.tree_util": {
        "register_dataclass": trees.register_dataclass,
        "register_pytree_node": trees.register_node,
        "register_pytree_node_class": trees.register_node_class,
        "register_static": trees.register_static,
        "tree_leaves": leaves,
        "tree_map": map_leaves,
    },
}


def make_modules() -> dict[str, PartialModule]:
    """By their dotted names."""
    modules: dict[str, PartialModule] = {"jax.numpy": _JNP}
    for name, members in _MODULES.items():
        vars(modules.setdefault(name, PartialModule(name))).update(members)
    for name, module in modules.items():
        if "." in name:
            setattr(modules["jax"], name.removeprefix("jax."), module)
    return modules


def install() -> None:
    """From now on, importing `jax` or `pax` gives the stand-in."""
    sys.modules.update(make_modules())
