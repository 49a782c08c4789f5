"""What is assumed of JAX and XLA without their promise, and the message where it fails."""

import inspect
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from helpers import run_python
from paxzero.backend import cluster, compiler, inlining
from paxzero.backend.assumptions import UnsupportedJaxError
from paxzero.backend.callbacks import call_back
from paxzero.backend.compiler import jit
from paxzero.backend.launchers import Place

X = np.arange(4, dtype=np.float32)
on_a_cpu = pytest.mark.skipif(jax.default_backend() != "cpu", reason="of XLA's compiler for CPUs")


def primitives(function, *arguments):
    """Those that `walk` leaves to its caller."""
    names = []

    def note(operation, operands):
        names.append(operation.primitive.name)
        return inlining.apply(operation, operands)

    program, _ = inlining.trace(function, *arguments)
    inlining.trace(lambda *inputs: inlining.walk(program, inputs, note), *arguments)
    return names


def with_a_custom_gradient(function):
    custom = jax.custom_vjp(function)
    custom.defvjp(lambda x: (function(x), None), lambda _, change: (change,))
    return custom


def with_a_custom_tangent(function):
    custom = jax.custom_jvp(function)
    custom.defjvps(lambda change, *_: change)
    return custom


@pytest.mark.parametrize(
    "wrap", [jax.jit, jax.checkpoint, with_a_custom_gradient, with_a_custom_tangent]
)
def test_every_kind_of_call_is_inlined(wrap):
    assert primitives(wrap(lambda x: jax.lax.sin(x)), X) == ["sin"]


@pytest.mark.parametrize(
    "hint", [jax.lax.optimization_barrier, jax.lax.stop_gradient, jnp.copy, jax.device_put]
)
def test_hints_to_the_compiler_are_skipped(hint):
    assert primitives(lambda x: jax.lax.sin(hint(x)), X) == ["sin"]


def test_a_scan_takes_its_constants_then_its_carry_then_its_rows():
    def scan(constant, rows):
        return jax.lax.scan(lambda c, row: ((c[1], c[0] + row * constant), row), (X, X), rows)

    operations = inlining.trace(scan, X, np.ones((3, 4), "f"))[0].jaxpr.eqns
    (operation,) = (each for each in operations if each.primitive.name == "scan")
    assert inlining.parts_of_a_scan(operation) == (1, 3) and len(operation.invars) == 4


def test_shifts_are_traced_as_pads_and_concatenations():
    assert "pad" in primitives(lambda x: jnp.pad(x, 1), X)
    assert "concatenate" in primitives(lambda x: jnp.roll(x, 1), X)


def test_a_callback_gets_a_whole_batch_and_its_exception_leaves_the_program():
    def double(rows):
        if (np.asarray(rows) < 0).any():
            raise LookupError(np.shape(rows))
        return 2 * np.asarray(rows)

    program = jit(jax.vmap(lambda x: call_back(double, x, x)))
    with pytest.raises(LookupError, match=r"\(4,\)"):
        program(-X)
    assert program(X).tolist() == [0, 2, 4, 6]


@on_a_cpu
def test_a_barrier_stops_fusion():
    def kernels(barrier):
        text = jit(lambda x: jnp.cos(barrier(jnp.sin(x) + 1)) * 2).lower(X).compile().as_text()
        return len(re.findall(r" fusion\(", text))

    assert (kernels(lambda x: x), kernels(jax.lax.optimization_barrier)) == (1, 2)


@on_a_cpu
@pytest.mark.parametrize("options", [compiler._ANY_CPU, compiler._X86, compiler._X86_WITH_YNNPACK])
def test_xla_knows_the_options_that_make_it_fast(options):
    assert [name for name, value in options.items() if not compiler._are_known({name: value})] == []


@on_a_cpu
def test_an_option_that_xla_has_dropped_is_left_out(monkeypatch):
    options = {"xla_backend_optimization_level": 1, "xla_of_another_release": True}
    for name in ("_ANY_CPU", "_QUICK_TO_COMPILE"):
        monkeypatch.setattr(compiler, name, options)
    kept = compiler._options.__wrapped__(is_for_a_cpu=True, with_ynnpack=False)
    assert kept.keys() & options == {"xla_backend_optimization_level"}


def test_jax_takes_the_options_with_which_processes_meet(monkeypatch):
    signature, calls = inspect.signature(jax.distributed.initialize), []

    def initialize(*place, **options):
        calls.append(signature.bind(*place, **options).arguments)

    monkeypatch.setattr(jax.distributed, "initialize", initialize)
    monkeypatch.setattr(jax.config, "update", lambda name, _: jax.config.values[name])
    cluster._meet(Place("127.0.0.1:7000", num_processes=3, process_id=2))
    assert (calls[0]["num_processes"], calls[0]["process_id"]) == (3, 2)


def test_a_changed_attribute_is_named_with_a_way_out(monkeypatch):
    monkeypatch.delattr(jax.stages.Traced, "lojax")
    with pytest.raises(UnsupportedJaxError, match=rf"JAX {jax.__version__} .*lojax.*pip install"):
        inlining.trace(jnp.sin, X)


def test_an_error_in_a_traced_function_is_not_blamed_on_jax():
    with pytest.raises(AttributeError, match="colour"):
        inlining.trace(lambda x: x.colour, X)


@pytest.mark.parametrize("name", ["take_current_trace", "jaxprs_in_params"])
def test_a_command_says_which_name_its_jax_has_lost(tmp_path, name):
    script = f"import jax.extend.core as core, paxzero.cli as cli; del core.{name};"
    script += "raise SystemExit(cli.main(['check-game', 'games.connect_two.Connect2Game']))"
    status, output = run_python("-c", script, cwd=tmp_path)
    assert status == 1 and output.startswith("Error: paxzero relies on") and name in output
