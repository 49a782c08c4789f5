"""Carries an exception out of a compiled program, which would wrap it in an error of XLA's."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_raised: list[BaseException] = []

# JAX would also log it, with a traceback through its own code.
logging.getLogger("jax._src.callback").addFilter(lambda _: not _raised)


@contextmanager
def keeping_errors() -> Iterator[None]:
    """For the body of a function that a compiled program calls."""
    try:
        yield
    except BaseException as error:  # Ctrl-C too
        _raised.append(error)
        raise


@contextmanager
def raising_kept_errors() -> Iterator[None]:
    """For a whole command. If a program fails because of a kept exception, that one is raised."""
    try:
        yield
    except Exception:
        if not _raised:
            raise
        first = _raised[0]
        _raised.clear()
        raise first from None
