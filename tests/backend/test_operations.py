"""Counting a function's arithmetic."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from paxzero.backend.operations import count_operations


def convolve(x):
    return jax.lax.conv(x.reshape(1, 2, 4, 5), np.ones((7, 2, 3, 3), "f"), (1, 1), "SAME")


@pytest.mark.parametrize(
    ("function", "counts"),
    [
        (lambda x: x.T.reshape(-1), (0, 0)),
        (lambda x: jnp.tanh(x).sum(0), (0, 2 * 40)),
        (lambda x: x @ np.ones((5, 3), "f"), (8 * 5 * 3, 0)),
        (convolve, (4 * 5 * 7 * 2 * 9, 0)),
        (lambda x: jax.lax.scan(lambda y, _: (y @ x.T @ x, None), x, length=3)[0], (6 * 320, 0)),
        (lambda x: jax.lax.while_loop(lambda y: y[0, 0] < 9, jnp.exp, x), (0, 8 * 41)),
        (lambda x: (x @ x.T, -x)[1], (0, 40)),
    ],
)
def test_the_count_is_that_by_hand(function, counts):
    assert count_operations(function, np.ones((8, 5), "f")) == counts
