"""How the engine compiles its programs."""

from collections.abc import Callable
from typing import Any

import jax


def jit(function: Callable[..., Any], donate_argnums: tuple[int, ...] = ()) -> Any:
    """`jax.jit`, for a whole program and not for a part of one.

    On a CPU, LLVM's higher levels double the time to compile a search and make it no faster.
    """
    options = {"xla_backend_optimization_level": 1} if jax.default_backend() == "cpu" else None
    return jax.jit(function, donate_argnums=donate_argnums, compiler_options=options)
