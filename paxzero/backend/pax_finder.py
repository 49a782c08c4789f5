"""Makes `import pax` work on current JAX, without loading either before it is asked for.

pax asks how deeply JAX transformations are nested, through internals that JAX 0.4.36
removed. It asks once while it is imported, and again whenever a module is changed. Its moving
average, which batch norm uses, also gives JAX an array in place of a dtype, which is deprecated.
"""

import importlib
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from paxzero.backend.assumptions import relying_on


class PaxFinder:
    """For the front of `sys.meta_path`."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "pax" else None
        if not (spec and spec.origin and Path(spec.origin).with_name("_src").is_dir()):
            return None  # also for another module of that name
        spec.loader = _PaxLoader(name, spec.origin)
        return spec


class _PaxLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        from unittest import mock

        import jax

        stack = SimpleNamespace(stack=[SimpleNamespace(trace_type=None)])
        state = SimpleNamespace(trace_state=SimpleNamespace(trace_stack=stack))
        with relying_on("the internals of JAX that pax uses"):
            _trace_depth()  # so that it fails now, and not inside a game
            with mock.patch.dict(vars(jax.core), EvalTrace=None, thread_local_state=state):
                super().exec_module(module)
        vars(importlib.import_module("pax._src.core.threading_local")).update(
            _jax_cur_level=_trace_depth
        )
        vars(importlib.import_module("pax._src.nn.ema")).update(jnp=_NumpyForArrays())


class _NumpyForArrays:
    """`jax.numpy`, whose `issubdtype` takes an array."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("jax.numpy"), name)

    def issubdtype(self, array: Any, kind: Any) -> bool:
        numpy = importlib.import_module("jax.numpy")
        return bool(numpy.issubdtype(numpy.result_type(array), kind))


def _trace_depth() -> int:
    from jax.extend.core import take_current_trace

    with take_current_trace() as trace:
        depth = -1
        while trace is not None:
            trace = getattr(trace, "parent_trace", None)
            depth += 1
        return depth
