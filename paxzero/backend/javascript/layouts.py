"""Operations that move numbers about. Most become a table of where each result comes from.

JAX works a table out, by running the operation on arrays that hold their own indexes.
"""

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax import lax
from jax.extend.core import JaxprEqn

from paxzero.backend.inlining import apply, type_of
from paxzero.backend.javascript.arithmetic import combination
from paxzero.backend.javascript.rewrites import is_mask
from paxzero.backend.javascript.script import Array, Script, Value

REARRANGEMENTS = (
    *("reshape", "squeeze", "broadcast_in_dim", "transpose", "rev", "slice", "pad"),
    *("concatenate", "split", "stack", "unstack", "tile"),
)
EACH = "for (let i = 0; i < out.length; i++)"


def indexes(shape: Sequence[int], first: int = 0) -> np.ndarray:
    """Each entry's place in the flat array."""
    return np.arange(first, first + math.prod(shape), dtype=np.int32).reshape(shape)


def take(script: Script, value: Value, table: Value) -> Value:
    """The entries of the flat `value` that `table` names, in the table's shape."""
    if isinstance(table, np.ndarray):
        if isinstance(value, np.ndarray):
            return np.asarray(value.reshape(-1)[table])
        if np.array_equal(table.reshape(-1), np.arange(value.size)):
            return value.reshape(*table.shape)
    out = script.new(table.shape, value.dtype)
    if value.size == 1:
        script.write(f"{out.name}.fill({script.name(value)}[0]);")
    else:
        script.run(f"{EACH} out[i] = a[table[i]];", out=out, a=value, table=table)
    return out._replace(is_mask=is_mask(value))


def joined(script: Script, values: Sequence[Value]) -> Value:
    """Their entries in one flat array."""
    if all(isinstance(value, np.ndarray) for value in values):
        return np.concatenate([np.ravel(np.asarray(value)) for value in values])
    if len(values) == 1:
        return values[0]
    out, at = script.new([sum(value.size for value in values)], values[0].dtype), 0
    for value in values:
        script.copy(out, value, at)
        at += value.size
    return out


def rearrange(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """One of the `REARRANGEMENTS`."""
    firsts = np.cumsum([0, *(x.size for x in operands)]).tolist()
    numbered = [indexes(x.shape, first) for x, first in zip(operands, firsts, strict=False)]
    whole = joined(script, operands)
    return [take(script, whole, np.asarray(table)) for table in apply(operation, numbered)]


def as_rows(shape: Sequence[int], *groups: Sequence[int]) -> np.ndarray:
    """A table with one axis for each group of the array's axes."""
    sizes = [math.prod(shape[axis] for axis in group) for group in groups]
    return indexes(shape).transpose([axis for group in groups for axis in group]).reshape(sizes)


def other_axes(value: Value, *taken: Sequence[int]) -> list[int]:
    """Those in none of the `taken` groups."""
    return [axis for axis in range(value.ndim) if not any(axis in group for group in taken)]


def windows(table: np.ndarray, outside: int, *by_axis: Sequence[Any]) -> np.ndarray:
    """[*places, *window], by each axis's size, stride, padding, base and window dilation."""
    sizes, strides, padding, spreads, dilations = by_axis
    edges = [(*pair, spread - 1) for pair, spread in zip(padding, spreads, strict=True)]
    padded = np.asarray(lax.pad(table, np.int32(outside), edges))
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations, strict=True)]
    every = np.lib.stride_tricks.sliding_window_view(padded, spans)
    return every[tuple(slice(None, None, step) for step in (*strides, *dilations))]


def gather(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`gather` and `dynamic_slice`: slices whose starts are only known as the program runs."""
    source, settings = operands[0], operation.params
    places = _places(script, operation, operands, type_of(operation.outvars[0]).shape)
    out, fill = script.new(places.shape, source.dtype), settings.get("fill_value") or 0
    script.run(
        f"{EACH} out[i] = places[i] < 0 ? fill[0] : a[places[i]];",
        out=out,
        a=source,
        places=places,
        fill=np.array(fill, source.dtype),
    )
    return [out]


def scatter(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`dynamic_update_slice`, `scatter`, and its kinds that add, multiply and so on."""
    name, target = operation.primitive.name.replace("-", "_"), operands[0]
    updates = operands.pop(2 if name.startswith("scatter") else 1)
    places = _places(script, operation, operands, updates.shape)
    new = combination(name.removeprefix("scatter_"), target.dtype) or "b"
    script.copy(out := script.new(target.shape, target.dtype), target)
    script.run(
        "for (let i = 0; i < places.length; i++) if (places[i] >= 0) "
        f"{{ const a = out[places[i]], b = updates[i]; out[places[i]] = {new}; }}",
        out=out,
        places=places,
        updates=updates,
    )
    return [out]


def _places(
    script: Script, operation: JaxprEqn, operands: list[Value], shape: tuple[int, ...]
) -> Array:
    """Where each of the slices' entries lies in the first operand, or -1 beyond its edge."""
    whole, starts = operands[0], joined(script, operands[1:])
    axes, sizes, starts_shape = _as_a_gather(operation, operands, shape)
    moving = list(axes.start_index_map)
    at_zero = lax.gather(indexes(whole.shape), np.zeros(starts_shape, np.int32), axes, sizes)
    slice_of = np.expand_dims(indexes(starts_shape[:-1]), axes.offset_dims)
    strides = [math.prod(whole.shape[axis + 1 :]) for axis in moving]
    clips = operation.params.get("mode") != lax.GatherScatterMode.FILL_OR_DROP
    firsts, out = script.new(starts_shape[:-1], np.int32), script.new(shape, np.int32)
    script.run(
        f"{EACH} {{ out[i] = 0; for (let k = 0; k < limits.length; k++) {{ "
        "const given = starts[i * limits.length + k], at = Math.min(Math.max(given, 0), limits[k]);"
        " out[i] = out[i] < 0 || (at !== given && !clips) ? -1 : out[i] + at * strides[k]; } }",
        out=firsts,
        starts=starts,
        limits=np.array([whole.shape[axis] - sizes[axis] for axis in moving], np.int32),
        strides=np.array(strides, np.int32),
        clips=int(clips),
    )
    script.run(
        f"{EACH} out[i] = firsts[slice[i]] < 0 ? -1 : firsts[slice[i]] + offsets[i];",
        out=out,
        firsts=firsts,
        slice=np.broadcast_to(slice_of, shape),
        offsets=np.asarray(at_zero),
    )
    return out


def _as_a_gather(
    operation: JaxprEqn, operands: list[Value], shape: tuple[int, ...]
) -> tuple[jax.lax.GatherDimensionNumbers, Sequence[int], tuple[int, ...]]:
    """The gather that reads what the operation touches: its axes, slice sizes and starts' shape."""
    whole, given = operands[0], operation.params.get("dimension_numbers")
    if given is None:
        every = tuple(range(whole.ndim))
        return lax.GatherDimensionNumbers(every, (), every), shape, (whole.ndim,)
    if operation.primitive.name == "gather":
        return given, operation.params["slice_sizes"], operands[1].shape
    sizes = np.ones(whole.ndim, int)
    wide = other_axes(whole, given.inserted_window_dims, given.operand_batching_dims)
    sizes[wide] = [shape[axis] for axis in given.update_window_dims]
    return lax.GatherDimensionNumbers(*given), sizes.tolist(), operands[1].shape
