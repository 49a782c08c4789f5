"""How the engine compiles its programs."""

import functools
import platform
from collections.abc import Callable
from typing import Any

import jax

# LLVM's higher levels double the time to compile a search and make it no faster.
_ANY_CPU = {"xla_backend_optimization_level": 1}
_X86 = {
    # Handing half of a small operation to another core costs more than it saves.
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_prefer_vector_width": 512,
    # For matrices as small as ours, oneDNN's products are faster than YNNPACK's.
    "xla_cpu_experimental_ynn_fusion_type": "",
}


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """`jax.jit`, for a whole program and not for a part of one."""
    return jax.jit(function, compiler_options=_options(), **options)


@functools.cache
def _options() -> dict[str, Any]:
    if jax.default_backend() != "cpu":
        return {}
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return _ANY_CPU
    try:
        jax.jit(lambda: (), compiler_options=_ANY_CPU | _X86).lower().compile()
    except jax.errors.JaxRuntimeError:
        return _ANY_CPU  # a later XLA may drop an experimental option
    return _ANY_CPU | _X86
