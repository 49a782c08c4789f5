"""Compiles JAX functions to JavaScript, so that a page runs the very rules, network and search.

ONNX's runtime for browsers would be a large download, and lacks much that rules do with integers.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import ClosedJaxpr, Jaxpr, JaxprEqn, Primitive, jaxpr_as_fun, jaxprs_in_params

from paxzero.backend.inlining import parts_of_a_scan, trace, type_of, walk
from paxzero.backend.javascript import layouts, reductions, rewrites
from paxzero.backend.javascript.arithmetic import expression, operand_names
from paxzero.backend.javascript.layouts import EACH, indexes, take
from paxzero.backend.javascript.lowering import lowered
from paxzero.backend.javascript.script import Array, Callback, Script, Value
from paxzero.base.errors import UserError

Rule = Callable[[Script, JaxprEqn, list[Value]], Sequence[Value]]


def compile_functions(
    functions: Mapping[str, tuple[Callable[..., Any], Sequence[Any]]],
    callbacks: list[Callback] | None = None,
) -> tuple[str, bytes]:
    """A module's source and data, for functions by name, each with arguments as an example.

    In JavaScript, every array is a flat list of numbers. A function takes one list of all the
    arrays in its arguments, and returns its results in the same dicts and lists as here.
    Their uses of `call_back` are added to `callbacks`, or refused if there is no such list.
    """
    script = Script(callbacks)
    for name, (function, arguments) in functions.items():
        program, shapes = trace(function, *arguments)
        with script.block(f"functions.{name} = (given) =>"):
            inputs = [script.new(like.shape, like.dtype) for like in program.in_avals]
            for number, array in enumerate(inputs):
                script.write(f"{array.name}.set(given[{number}]);")
            copies = [f"{script.name(x)}.slice()" for x in _write(script, program, inputs)]
            returned = str(jax.tree.unflatten(jax.tree.structure(shapes), copies))
            script.write(f"return {returned.replace(chr(39), '')};")
    return script.finish()


def _write(script: Script, program: ClosedJaxpr, inputs: Sequence[Value]) -> list[Value]:
    return walk(program, inputs, functools.partial(_convert, script))


def _convert(script: Script, operation: JaxprEqn, operands: list[Value]) -> Sequence[Value]:
    if (results := _by_own_rule(script, operation, operands)) is not None:
        return results
    program = lowered(operation)
    if program is not None and not _has_primitive(program.jaxpr, operation.primitive):
        with contextlib.suppress(UserError):  # the user's own operation is the one to name
            return _write(script, program, operands)
    frames: list[Any] = getattr(operation.source_info.traceback, "frames", [])
    own = (f for f in frames if "site-packages" not in f.file_name)
    place = next((f" in {frame.file_name}, line {frame.line_num}" for frame in own), "")
    raise UserError(
        f"A page cannot run JAX's operation {operation.primitive}{place}. Write it in another way."
    )


def _has_primitive(program: Jaxpr, primitive: Primitive) -> bool:
    return any(
        each.primitive is primitive
        or any(_has_primitive(inner, primitive) for inner in jaxprs_in_params(each.params))
        for each in program.eqns
    )


def _by_own_rule(
    script: Script, operation: JaxprEqn, operands: list[Value]
) -> Sequence[Value] | None:
    name = operation.primitive.name.replace("-", "_")
    if not any(type_of(out).size for out in operation.outvars):
        return [np.zeros(type_of(out).shape, type_of(out).dtype) for out in operation.outvars]
    if name == "pure_callback":
        return _call_python(script, operation, operands)
    if name in _RULES and not _is_a_rare_form(operation):
        return _RULES[name](script, operation, operands)
    if formula := expression(operation):
        formula, operands = rewrites.as_xla_computes(name, formula, operands)
        result = _for_each_number(script, formula, operands, type_of(operation.outvars[0]))
        return [result._replace(is_mask=rewrites.makes_a_mask(name, operands))]
    return None


def _is_a_rare_form(operation: JaxprEqn) -> bool:
    """Of an operation whose rule covers only its usual form."""
    types = [type_of(atom).dtype for atom in (*operation.invars, *operation.outvars)]
    match operation.primitive.name:
        case "scatter":  # as `.at[].apply` makes it
            update = operation.params["update_jaxpr"]
            return bool(update and update.eqns)
        case "bitcast_convert_type":  # short floats are kept as float32
            return any(jnp.issubdtype(t, jnp.floating) and t != np.float32 for t in types)
    return operation.params.get("batch_group_count", 1) != 1


def _for_each_number(script: Script, formula: str, operands: list[Value], result: Any) -> Array:
    arguments, reads = {}, []
    for letter, x in zip(operand_names(len(operands)), operands, strict=True):
        if isinstance(x, np.ndarray) and (x == x.flat[0]).all():
            x = x.reshape(-1)[:1]
        if x.size not in (1, result.size):
            x = take(script, x, np.broadcast_to(indexes(x.shape), result.shape))
        arguments[f"all_{letter}"] = x
        reads.append(f"{letter} = all_{letter}[{'0' if x.size == 1 else 'i'}]")
    out = script.new(result.shape, result.dtype)
    script.run(f"{EACH} {{ const {', '.join(reads)}; out[i] = {formula}; }}", out=out, **arguments)
    return out


def _call_python(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Array] | None:
    """Only for `call_back`, which marks its function."""
    callback = operation.params["callback"]
    function = getattr(callback.callback_func, "__wrapped__", None)
    if script.callbacks is None or function is None:
        return None
    like = [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in operands]
    arguments, _ = jax.tree.unflatten(callback.in_tree, like)
    results = [script.new(type_of(out).shape, type_of(out).dtype) for out in operation.outvars]
    given, wanted = (", ".join(map(script.name, arrays)) for arrays in (operands, results))
    call = f"callBack({len(script.callbacks)}, [{given}])"
    script.write(f"{call}.forEach((result, i) => [{wanted}][i].set(result));")
    script.callbacks.append(Callback(function, arguments, [each.dtype for each in results]))
    return results


def _reinterpret(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    result = type_of(operation.outvars[0])
    (copy,) = _variables(script, operands)  # a loop may change the original
    return [script.viewed_as(copy, result.shape, result.dtype)]


def _branch(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Array]:
    results = [script.new(type_of(out).shape, type_of(out).dtype) for out in operation.outvars]
    for number, branch in enumerate(operation.params["branches"]):
        with script.block(f"if ({script.name(operands[0])}[0] === {number})"):
            _assign(script, results, _write(script, branch, operands[1:]))
    return results


def _repeat_while(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Array]:
    settings = operation.params
    first, second = np.cumsum([settings["cond_nconsts"], settings["body_nconsts"]])
    carried = _variables(script, operands[second:])
    with script.block("while (true)"):
        (goes_on,) = _write(script, settings["cond_jaxpr"], [*operands[:first], *carried])
        script.write(f"if (!{script.name(goes_on)}.includes(1)) break;")
        new = _write(script, settings["body_jaxpr"], [*operands[first:second], *carried])
        if goes_on.ndim:  # under vmap, each row stops by itself
            new = [_where(script, goes_on, *pair) for pair in zip(new, carried, strict=True)]
        _assign(script, carried, new)
    return carried


def _where(script: Script, rows: Value, new: Value, old: Array) -> Array:
    table = indexes(rows.shape + (1,) * (old.ndim - rows.ndim))
    return _for_each_number(script, "a ? b : c", [rows.reshape(*table.shape), new, old], old)


def _scan(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Array]:
    settings, length = operation.params, operation.params["length"]
    first, second = parts_of_a_scan(operation)
    carried, scanned = _variables(script, operands[first:second]), operands[second:]
    stacks = [
        script.new(type_of(out).shape, type_of(out).dtype)
        for out in operation.outvars[len(carried) :]
    ]
    with script.block(f"for (let count = 0; count < {length}; count++)"):
        script.write(f"const row = {f'{length - 1} - count' if settings['reverse'] else 'count'};")
        rows = [script.new(x.shape[1:], x.dtype) for x in scanned]
        for row, x in zip(rows, scanned, strict=True):
            part = f"subarray(row * {row.size}, (row + 1) * {row.size})"
            script.write(f"{row.name}.set({script.name(x)}.{part});")
        results = _write(script, settings["jaxpr"], [*operands[:first], *carried, *rows])
        for stack, result in zip(stacks, results[len(carried) :], strict=True):
            script.copy(stack, result, f"row * {result.size}")
        _assign(script, carried, results[: len(carried)])
    return [*carried, *stacks]


def _reduce_by_function(script: Script, operation: JaxprEqn, operands: list[Value]) -> list[Value]:
    """`lax.reduce`, as a scan. Its arrays come first, and then a first value for each."""
    axes, combine = operation.params["dimensions"], operation.params["jaxpr"]
    count, shape = len(operation.outvars), type_of(operation.outvars[0]).shape
    closed = combine if hasattr(combine, "consts") else ClosedJaxpr(combine, ())

    def step(totals: list[Any], rows: list[Any]) -> tuple[list[Any], None]:
        return jax.vmap(jaxpr_as_fun(closed))(*totals, *rows), None

    def reduce(*arrays: Any) -> list[Any]:
        firsts = [jnp.full(math.prod(shape), first) for first in arrays[count:]]
        moved = (jnp.moveaxis(x, axes, range(len(axes))) for x in arrays[:count])
        totals, _ = jax.lax.scan(step, firsts, [x.reshape(-1, math.prod(shape)) for x in moved])
        return [total.reshape(shape) for total in totals]

    like = (jax.ShapeDtypeStruct(x.shape, x.dtype) for x in operands)
    return _write(script, trace(reduce, *like)[0], operands)


def _variables(script: Script, values: Sequence[Value]) -> list[Array]:
    copies = [script.new(value.shape, value.dtype) for value in values]
    for copy, value in zip(copies, values, strict=True):
        script.copy(copy, value)
    return copies


def _assign(script: Script, variables: Sequence[Array], values: Sequence[Value]) -> None:
    """All at once, though one's new value may be another's old one."""
    names = {variable.name for variable in variables}
    changes = [
        (variable, _variables(script, [value])[0] if script.name(value) in names else value)
        for variable, value in zip(variables, values, strict=True)
        if script.name(value) != variable.name
    ]
    for variable, value in changes:
        script.copy(variable, value)


_COMBINATIONS = ("sum", "prod", "max", "min")
_RULES: dict[str, Rule] = {
    **dict.fromkeys(layouts.REARRANGEMENTS, layouts.rearrange),
    **dict.fromkeys(("gather", "dynamic_slice"), layouts.gather),
    **dict.fromkeys(("scatter", "dynamic_update_slice"), layouts.scatter),
    **{f"scatter_{kind}": layouts.scatter for kind in ("add", "sub", "mul", "min", "max")},
    **{f"reduce_{kind}": reductions.reduce for kind in (*_COMBINATIONS, "and", "or", "xor")},
    **{f"reduce_window_{kind}": reductions.reduce for kind in _COMBINATIONS},
    **{f"cum{kind}": reductions.accumulate for kind in _COMBINATIONS},
    **dict.fromkeys(("argmax", "argmin"), reductions.find_extreme),
    "reduce": _reduce_by_function,
    "sort": reductions.sort,
    "top_k": reductions.top_k,
    "dot_general": reductions.dot,
    "conv_general_dilated": reductions.convolve,
    "bitcast_convert_type": _reinterpret,
    "cond": _branch,
    "while": _repeat_while,
    "scan": _scan,
}
