"""Calls from a compiled program back into Python, and the way out for their exceptions.

JAX leaves it undefined what a program does once a callback has raised. So a callback here keeps
its exception and answers with blanks, and the exception is raised when the program has finished.
"""

import logging
import threading
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.assumptions import relying_on
from paxzero.backend.jax_internals import Tracer
from paxzero.base.errors import UserError

# JAX hands a callback its arguments on a CPU device. The first platform stays the default.
with relying_on("the option jax_platforms"):
    if (_platforms := jax.config.values["jax_platforms"]) and "cpu" not in _platforms.split(","):
        jax.config.update("jax_platforms", f"{_platforms},cpu")


class _Programs:
    """What all the programs of this process share, since a callback cannot tell which it serves."""

    lock = threading.Lock()
    may_call_back = False
    num_running = 0
    failure: BaseException | None = None  # kept until no program is running


def call_back(function: Callable[..., Any], like: Any, *arguments: Any) -> Any:
    """`jax.pure_callback` with results shaped `like` that. Under vmap, it gets the whole batch."""
    if not any(isinstance(leaf, Tracer) for leaf in jax.tree.leaves(arguments)):
        return jax.tree.map(jnp.asarray, function(*arguments))
    try:
        jax.local_devices(backend="cpu")
    except RuntimeError:
        raise UserError(
            "This game runs Python code during training, for which JAX needs its CPU device. "
            "Add cpu to JAX_PLATFORMS, as in JAX_PLATFORMS=cuda,cpu."
        ) from None
    _Programs.may_call_back = True
    like = jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype), like)
    rank = np.ndim(jax.tree.leaves(arguments)[0])

    def answer(*arrays: Any) -> Any:
        if _Programs.failure is None:
            try:
                return function(*arrays)
            except BaseException as error:  # Ctrl-C too
                _keep(error)
        shape = jax.tree.leaves(arrays)[0].shape
        return jax.tree.map(lambda leaf: _blank(leaf, shape[: len(shape) - rank]), like)

    vars(answer)["__wrapped__"] = function  # a published page calls that one
    return jax.pure_callback(answer, like, *arguments, vmap_method="broadcast_all")


def _keep(error: BaseException) -> None:
    with _Programs.lock:
        if _Programs.num_running:
            _Programs.failure = _Programs.failure or error
        else:  # the program is the user's own, so nothing will raise it
            logging.getLogger("paxzero").error("The game failed, and gives NaN.", exc_info=error)


def _blank(like: jax.ShapeDtypeStruct, batch: tuple[int, ...]) -> np.ndarray:
    """With no legal move, so that a program's loops end."""
    return np.full((*batch, *like.shape), np.nan if like.dtype.kind == "f" else 0, like.dtype)


class CheckedProgram:
    """A jitted function that raises its callbacks' exception in place of returning."""

    def __init__(self, program: Any) -> None:
        self._program = program

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["_program"], name)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        with _Programs.lock:
            _Programs.num_running += 1
        try:
            results = self._program(*arguments, **named)
            if _Programs.may_call_back:
                jax.block_until_ready(results)
        finally:
            with _Programs.lock:
                failure = _Programs.failure
                _Programs.num_running -= 1
                if not _Programs.num_running:
                    _Programs.failure = None
        if failure is not None:
            raise failure
        return results
