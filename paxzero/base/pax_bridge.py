"""Imports pax3 on current JAX. Once this has run, a plain `import pax` works too.

pax asks how deeply JAX transformations are nested, through internals that JAX 0.4.36
removed. It asks once while it is imported, and again whenever a module is changed.
"""

from types import SimpleNamespace
from unittest import mock

import jax
from jax.extend.core import take_current_trace

__all__ = ["pax"]


def _trace_depth() -> int:
    with take_current_trace() as trace:
        depth = -1
        while trace is not None:
            trace = getattr(trace, "parent_trace", None)
            depth += 1
        return depth


_top_level = SimpleNamespace(trace_type=None)
_old_core = {
    "EvalTrace": None,
    "thread_local_state": SimpleNamespace(
        trace_state=SimpleNamespace(trace_stack=SimpleNamespace(stack=[_top_level]))
    ),
}
with mock.patch.dict(vars(jax.core), _old_core):
    import pax
    from pax._src.core import threading_local

threading_local._jax_cur_level = _trace_depth
