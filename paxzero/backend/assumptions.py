"""Says so plainly if the installed JAX lacks something that paxzero relies on."""

from collections.abc import Iterator
from contextlib import contextmanager

from paxzero.base.errors import UserError

NEWEST_TESTED_JAX = "0.12.2"


class UnsupportedJaxError(UserError):
    """A part of JAX with no promise of stability has changed."""


@contextmanager
def relying_on(what: str) -> Iterator[None]:
    """For a block that uses such a part of JAX, and calls no code of a user's."""
    try:
        yield
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        import jax

        raise UnsupportedJaxError(
            f"paxzero relies on {what}, which JAX {jax.__version__} has changed "
            f"({type(error).__name__}: {error!s:.200}). Upgrade paxzero, or install a JAX that it "
            f'was tested with: pip install "jax<={NEWEST_TESTED_JAX}"'
        ) from error
