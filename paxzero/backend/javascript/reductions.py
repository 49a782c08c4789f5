"""Operations along axes: sums and their kin, sorting, and products of matrices.

Each first lays its operands out as rows, so that its loop runs along one.
"""

import jax.numpy as jnp
import numpy as np
from jax.extend.core import JaxprEqn

from paxzero.backend.inlining import type_of
from paxzero.backend.javascript.arithmetic import combination
from paxzero.backend.javascript.layouts import (
    EACH,
    as_rows,
    indexes,
    joined,
    other_axes,
    take,
    windows,
)
from paxzero.backend.javascript.rewrites import product
from paxzero.backend.javascript.script import Array, Script, Value

_EACH_ROW = "for (let first = 0; first < rows.length; first += n)"


def reduce(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`reduce_sum` and the like, over whole axes or over windows."""
    (x,), settings, result = operands, operation.params, type_of(operation.outvars[0])
    combine, neutral = _combining(operation.primitive.name.rpartition("_")[2], x.dtype)
    if "axes" in settings:
        table = as_rows(x.shape, other_axes(x, settings["axes"]), settings["axes"])
    else:
        names = "window_dimensions", "window_strides", "padding", "base_dilation", "window_dilation"
        table = windows(indexes(x.shape), x.size, *(settings[name] for name in names))
        x, table = joined(script, [x, neutral]), table.reshape(result.size, -1)
    out = script.new(result.shape, result.dtype)
    script.run(
        f"{EACH} {{ let a = neutral[0]; for (let k = 0; k < n; k++) "
        f"{{ const b = rows[i * n + k]; a = {combine}; }} out[i] = a; }}",
        out=out,
        rows=take(script, x, table),
        n=table.shape[1],
        neutral=neutral,
    )
    return [out]


def accumulate(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`cumsum` and the like."""
    (x,), axis = operands, [operation.params["axis"]]
    combine, neutral = _combining(operation.primitive.name.removeprefix("cum"), x.dtype)
    table = as_rows(x.shape, other_axes(x, axis), axis)
    table = table[:, ::-1] if operation.params["reverse"] else table
    out = script.new(x.shape, x.dtype)
    script.run(
        f"{_EACH_ROW} for (let i = first, a = neutral[0]; i < first + n; i++) "
        f"{{ const b = x[rows[i]]; out[rows[i]] = a = {combine}; }}",
        out=out,
        x=x,
        rows=table,
        n=table.shape[1],
        neutral=neutral,
    )
    return [out]


def _combining(kind: str, dtype: np.dtype) -> tuple[str | None, np.ndarray]:
    """The expression that combines two numbers, and the number that it leaves others alone with."""
    lowest, highest = (0, 1) if dtype.kind == "b" else (-np.inf, np.inf)
    if jnp.issubdtype(dtype, jnp.integer):
        lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
    neutral = {"prod": 1, "and": -1, "max": lowest, "min": highest}.get(kind, 0)
    name = {"sum": "add", "prod": "mul"}.get(kind, kind)
    return combination(name, dtype), np.array(neutral).astype(dtype)


def find_extreme(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`argmax` and `argmin`. The first NaN wins both."""
    (x,), axes, result = operands, operation.params["axes"], type_of(operation.outvars[0])
    table, out = as_rows(x.shape, other_axes(x, axes), axes), script.new(result.shape, result.dtype)
    beats = ">" if operation.primitive.name == "argmax" else "<"
    script.run(
        f"{EACH} {{ let best = 0; for (let k = 1; k < n; k++) "
        "{ const a = rows[i * n + best], b = rows[i * n + k]; "
        f"if (b {beats} a || (b !== b && a === a)) best = k; }} out[i] = best; }}",
        out=out,
        rows=take(script, x, table),
        n=table.shape[1],
    )
    return [out]


def sort(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`sort`, by its first few operands."""
    keys = operands[: operation.params["num_keys"]]
    order = _order(script, keys, operation.params["dimension"], is_rising=True)
    return [take(script, x, order) for x in operands]


def top_k(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """The largest values along an axis, and their places on it."""
    (x,), axis = operands, operation.params.get("axis", operands[0].ndim - 1)
    kept = indexes(x.shape).take(range(operation.params["k"]), axis)
    order = take(script, _order(script, operands, axis, is_rising=False), kept)
    return [take(script, x, order), take(script, np.indices(x.shape, np.int32)[axis], order)]


def _order(script: Script, keys: list[Value], axis: int, is_rising: bool) -> Array:
    """The table that sorts along `axis`. Equal entries keep their order."""
    table = as_rows(keys[0].shape, other_axes(keys[0], [axis]), [axis])
    named = {f"key{number}": key for number, key in enumerate(keys)}
    first, second = "pq" if is_rising else "qp"
    compared = "".join(  # NaN counts as the largest
        f"{k}[{first}] - {k}[{second}] || isNaN({k}[{first}]) - isNaN({k}[{second}]) || "
        for k in named
    )
    out = script.new(keys[0].shape, np.int32)
    script.run(
        f"{_EACH_ROW} rows.slice(first, first + n).sort((p, q) => {compared}p - q)"
        ".forEach((place, k) => { out[rows[first + k]] = place; });",
        out=out,
        rows=table,
        n=table.shape[1],
        **named,
    )
    return out


def dot(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`dot_general`."""
    summed, shared = operation.params["dimension_numbers"]
    a, b = (
        take(script, x, as_rows(x.shape, own_shared, other_axes(x, own_shared, own), own))
        for x, own, own_shared in zip(operands, summed, shared, strict=True)
    )
    result = type_of(operation.outvars[0])
    return [_products(script, a, b, result.dtype).reshape(*result.shape)]


def convolve(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`conv_general_dilated`, as the product of the weights with every window."""
    (x, weights), settings, result = operands, operation.params, type_of(operation.outvars[0])
    of_input, of_weights, of_output = settings["dimension_numbers"]
    groups, by_weight = (
        settings["feature_group_count"],
        indexes(weights.shape).transpose(of_weights),
    )
    inputs = by_weight.shape[1]  # the channels that one group reads
    table = windows(  # [batch, groups, *places, *window]
        indexes(x.shape).transpose(of_input),
        x.size,
        (1, *by_weight.shape[1:]),
        (1, inputs, *settings["window_strides"]),
        ((0, 0), (0, 0), *settings["padding"]),
        (1, 1, *settings["lhs_dilation"]),
        (1, 1, *settings["rhs_dilation"]),
    )
    rows = table.swapaxes(0, 1).reshape(groups, -1, by_weight[0].size)
    patches = take(script, joined(script, [x, np.zeros(1, x.dtype)]), rows)
    filters = take(script, weights, by_weight.reshape(groups, -1, by_weight[0].size))
    found = _products(script, filters, patches, result.dtype)  # [channels, batch, *places]
    batch, channels, *places = (result.shape[axis] for axis in of_output)
    in_order = indexes((channels, batch, *places)).swapaxes(0, 1).transpose(np.argsort(of_output))
    return [take(script, found, in_order)]


def _products(script: Script, a: Value, b: Value, dtype: np.dtype) -> Array:
    """[G, M, N] from [G, M, K] and [G, N, K]. Four sums at a time share the reading of `a`."""
    (groups, m, k), n = a.shape, b.shape[1]
    out, stored = script.new((groups, m, n), dtype), "!!" * (dtype.kind == "b")
    step = "s{0} += " + product(a, b, "x", "b[q + {0} * k]") + ";"
    if dtype.kind in "iu":  # which wrap round, as a hash needs
        step = "s{0} = (s{0} + Math.imul(x, b[q + {0} * k])) | 0;"

    def columns(count: int) -> str:
        sums = ", ".join(f"s{j} = 0" for j in range(count))
        steps = " ".join(step.format(j) for j in range(count))
        results = " ".join(f"out[row * n + j + {j}] = {stored}s{j};" for j in range(count))
        return (
            f"for (; j + {count} <= n; j += {count}) {{ let {sums}; "
            "for (let p = row * k, q = (first + j) * k; p < (row + 1) * k; p++, q++) "
            f"{{ const x = a[p]; {steps} }} {results} }}"
        )

    script.run(
        "for (let row = 0; row < rows; row++) { const first = ((row / m) | 0) * n; let j = 0; "
        f"{columns(4)} {columns(1)} }}",
        out=out,
        a=a,
        b=b,
        rows=groups * m,
        m=m,
        n=n,
        k=k,
    )
    return out
