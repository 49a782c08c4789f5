"""JAX's operations, compiled to JavaScript and run in V8, beside JAX itself."""

import re
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from paxzero.backend.callbacks import call_back
from paxzero.backend.compiler import jit
from paxzero.backend.javascript.compiler import compile_functions
from paxzero.backend.javascript.recording import recording
from paxzero.base.errors import UserError
from paxzero.publish import engine


def arithmetic(x, n, words):
    small, shift = n.astype(jnp.int8) * 50, jnp.abs(n) * 5
    return [
        *(f(x) for f in (jnp.tanh, jax.nn.gelu, jax.nn.softplus, jax.nn.sigmoid, jnp.ceil)),
        *(lax.erf(x), lax.erfc(x), jnp.round(n / 2), lax.round(n / 2), x**3, jnp.clip(x, 0, 1)),
        *(n // 3, n % 3, lax.div(n, n[::-1]), lax.rem(n, n[::-1]), n**3, jnp.sign(n), ~n, ~(n > 0)),
        *(small * small, small >> 2, lax.shift_right_logical(small, jnp.int8(1)), n >> shift),
        *(words * words, -words, words >> shift.astype("uint32"), words << shift.astype("uint32")),
        *(lax.population_count(words), lax.clz(words >> 7), lax.population_count(small)),
        *((x * 1e3).astype(jnp.int8), words.astype(jnp.int32), x.view(jnp.uint32), x.astype(bool)),
        lax.select_n(n + 7, *(k * x for k in range(20))),
        words ^ jax.random.bits(jax.random.key(0), (5,)),
    ]


def layouts(x, n, words):
    return [
        *(x.T, jnp.roll(x, n[0, 0], 1), jnp.rot90(x), jnp.pad(x, 1, constant_values=x[0, 0])),
        *(jnp.tile(x, 2), x[::2, ::-1], jnp.stack([x, 2 * x], 1), *jnp.split(n, [1]), x[:0]),
        *(x[n[0]], x[n[0, 0], n[1]], x.at[n[0]].get(mode="fill", fill_value=9), x[:, n[:2]]),
        *(jnp.take_along_axis(x, n % 5, 1), jax.vmap(lambda row, i: row[i])(x, n), jnp.diag(x)),
        *(x.at[n[0, 0]].set(0), n.at[n[0], n[1]].add(3), x.at[:, n[0]].max(0.5), n.at[1].mul(2)),
        *(n.at[n[0]].add(1, mode="clip"), jax.vmap(lambda row, i: row.at[i].set(7))(x, n[:, 0])),
        *(lax.dynamic_slice(x, n[0, :2], (2, 3)), lax.dynamic_update_slice(x, x[:2, :2], n[1, :2])),
        *(jnp.bincount(jnp.abs(n[0]), length=9), *jnp.nonzero(n > 0, size=6), jnp.tril(x)),
    ]


def reductions(x, n, words):
    image, layout = jnp.stack([x, 2 * x, x * x, -x], -1)[None], ("NHWC", "HWIO", "NHWC")
    weights = np.sin(np.arange(2 * 3 * 2 * 6, dtype="f")).reshape(2, 3, 2, 6)
    return [
        *(x.sum(0), n.max(1), n.min(), (n > 3).any(0), (n < 6).all(1), n.prod(1), words.sum()),
        *(x.argmax(0), n.argmin(1), (n > 0).argmax(), x.cumsum(1), lax.cummax(n, 0, reverse=True)),
        *(jnp.sort(x, 0), jnp.argsort(n), *lax.top_k(n, 3), jnp.lexsort((n[0], n[1] > 0))),
        *(x @ x.T, n.T @ n, (n > 4) @ (n < 0).T, jnp.einsum("ab,ac->abc", x, x), jax.nn.softmax(x)),
        lax.reduce_window(x, -jnp.inf, lax.max, (2, 3), (1, 2), "SAME"),
        lax.reduce_window(n, 0, lax.add, (2, 2), (1, 1), "VALID", window_dilation=(2, 1)),
        lax.conv_general_dilated(image, weights, (2, 1), "SAME", None, (1, 2), layout, 2),
        *(n.astype("uint32") @ words.T, jnp.log(x).argmax(1), jnp.argsort(jnp.log(x))),
        jax.scipy.signal.convolve2d(x, x[:2, :3], "same"),
    ]


def control(x, n, words):
    def halve(number):
        return lax.while_loop(lambda s: s[0] > 0, lambda s: (s[0] // 2, s[1] + 1), (number, 0))[1]

    swapped = lax.fori_loop(0, jnp.abs(n[0, 0]), lambda _, pair: pair[::-1], (x, -x))
    return [
        *(halve(n[0, 0]), jax.vmap(halve)(n[1]), *swapped),
        *lax.scan(lambda total, row: (total + row, total * row), x[0], x, reverse=True),
        lax.switch(n[0, 0], [jnp.sin, lambda x: x, lambda x: x.T.reshape(4, 5)], x),
        lax.fori_loop(0, 2, lambda _, s: (s[0] + 1, s[0].view(jnp.int32)), (x, n))[1],
        lax.cond(x[0, 0] > 0, lambda: n, lambda: 0 * n),
    ]


def lowered_by_jax(x, n, words):
    """Functions with no rule here, on some release of JAX or on all."""
    pair = lambda a, b: (jnp.maximum(a[0], b[0]), a[1] + b[1])  # noqa: E731
    return [
        *(jnp.log2(jnp.abs(x)), jnp.polyval(x[0], x), jnp.polyval(n.ravel()[:12], n), jnp.sinc(x)),
        *(jnp.i0(x), jnp.arccosh(1 + x * x), *lax.reduce((x, n), (-jnp.inf, 0), pair, (0,))),
    ]


def assert_gives_what_jax_gives(function, cases):
    module = compile_functions({"f": (function, cases[0])})
    answers = engine.run({"test": module}, "({ test }, cases) => cases.map(test.f)", cases)
    for case, answer in zip(cases, answers, strict=True):
        pairs = zip(answer, jax.jit(function)(*case), strict=True)
        for number, (found, expected) in enumerate(pairs):
            slack = 1e-5 * (expected.dtype == np.float32)
            np.testing.assert_allclose(
                np.array(found, float), np.ravel(expected), slack, slack, err_msg=f"result {number}"
            )


@pytest.mark.parametrize("function", [arithmetic, layouts, reductions, control, lowered_by_jax])
def test_operations_give_what_jax_gives(function):
    generator = np.random.default_rng(0)
    cases = [
        (
            generator.normal(size=(4, 5)).astype(np.float32),
            generator.integers(-7, 8, (4, 5), np.int32),
            generator.integers(0, 2**32, (4, 5), np.uint32),
        )
        for _ in range(12)
    ]
    assert_gives_what_jax_gives(function, cases)


def test_zeros_and_infinities_give_what_they_give_after_xla_s_rewrites():
    def function(mine, total):
        share, mask = mine / total, (total > 0).astype(jnp.float32)
        return [
            *((total > 0) * share, share * (total > 0), mask * jnp.log(total), mask * -jnp.inf),
            *(mask.reshape(3, 1) * share.reshape(3, 1), mask @ share, total * share, mine**share),
            *(jnp.floor(total / 41), (total / np.float32([47, 55, 61])).astype(int)),
            jnp.searchsorted(jnp.sort(share), share),
        ]

    totals = [0, 0, 0], [0, 4, 0], [41, 82, 83], [47, 55, 61]
    assert_gives_what_jax_gives(function, [(np.float32([0, 1, 1]), np.float32(t)) for t in totals])


@pytest.mark.parametrize(
    "function", [lambda x: lax.nextafter(x, 2 * x), lambda x: x.at[0].apply(jnp.sin)]
)
def test_an_operation_that_a_page_lacks_is_named_with_its_line(function):
    with pytest.raises(UserError, match=r"operation \w+ in .*test_javascript.py, line \d+"):
        compile_functions({"f": (function, (np.ones(2, "f"),))})


def test_a_loop_changes_its_table_in_place():
    def function(table, n):
        def add(i, state):
            table, total = state
            table = lax.fori_loop(0, 2, lambda k, t: t.at[i, k].add(n[k]), table.at[i, 3].set(i))
            return table, total + table[i, 0]

        return list(lax.fori_loop(0, n[0], add, (table, 0)))

    cases = [(np.arange(20, dtype="i").reshape(5, 4), np.int32([count, 7])) for count in (5, 0, 2)]
    assert_gives_what_jax_gives(function, cases)
    source, _ = compile_functions({"f": (function, cases[0])})
    tables = re.findall(r"const (v\d+) = new Int32Array\(20\)", source)
    assert not any(f"{table}.set(" in source.partition("while")[2] for table in tables)


def test_a_loop_that_reads_its_table_s_old_entries_keeps_a_copy():
    def function(row, n):
        def step(i, state):
            row, total = state
            new = row.at[i].set(-1)
            return new, total + (new * 3 + row).sum()

        return list(lax.fori_loop(0, n, step, (row, 0)))

    assert_gives_what_jax_gives(function, [(np.arange(5, dtype="i"), np.int32(4))])


def test_a_callback_goes_to_the_function_that_was_given_with_its_whole_batch():
    def halve(numbers):
        return {"half": numbers / 2}

    def function(x):
        return jax.vmap(lambda row: call_back(halve, {"half": row}, row)["half"] + 1)(x)

    callbacks, x = [], np.arange(6, dtype="f").reshape(2, 3)
    module = compile_functions({"f": (function, (x,))}, callbacks)
    assert callbacks == [(halve, (jax.ShapeDtypeStruct((2, 3), "f"),), [np.float32])]
    with engine.Engine() as v8:
        v8.add_program("test", module, "(number, [x]) => [x.map((each) => each / 2 + number)]")
        assert v8.call("(x) => modules.test.f([x])", x) == (x / 2 + 1).ravel().tolist()
    with pytest.raises(UserError, match="operation pure_callback"):
        compile_functions({"f": (function, (x,))})


def test_recording_finds_a_module_s_jitted_function_unless_another_traces_it():
    module = types.ModuleType("drawing")
    module.doubled = doubled = jax.jit(lambda x: 2 * x)
    with recording(lambda _: False, [module]) as found:
        jax.jit(lambda x: module.doubled(x) + 1)(np.ones(3, "f"))
        assert module.doubled(np.ones(2, "f")).tolist() == [2, 2]
    assert [each.arguments[0].shape for each in found] == [(2,)] and module.doubled is doubled


def test_recording_finds_each_program_once_without_its_static_and_built_in_arguments():
    def scaled(weights, x, power, shift):
        return {"y": weights["w"] * x**power + shift}

    program, weights = jit(scaled, static_argnums=2), {"w": jnp.float32([2, 3])}
    with recording(lambda argument: isinstance(argument, dict)) as found:
        for shift in (1, 2):
            program(weights, np.ones(2, "f"), 3, shift)
    ((function, flat, arguments, results),) = found
    assert function is scaled and results == {"y": jax.ShapeDtypeStruct((2,), "f")}
    module = compile_functions({"f": (flat, arguments)})
    assert engine.run({"m": module}, "({ m }, x) => m.f(x)", [[1, 2], [10]]) == [[12, 34]]
