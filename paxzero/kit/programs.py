"""Compiled helpers for a game's notation and picture."""

import functools
from collections.abc import Callable
from typing import Any

from paxzero.backend import compiler


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `jax.jit`, for a module's function that only notation and pictures call, and no rule.

    A published page has no JAX, and gets such a function as JavaScript.
    """
    program = functools.cache(lambda: compiler.jit(function))  # not before the devices are chosen
    return functools.wraps(function)(lambda *arguments: program()(*arguments))
