"""Any traced network in bfloat16, beside the same function in float32."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from paxzero.backend.bfloat16 import call_in_bfloat16


def convolution(layout, strides=(1, 1)):
    return lambda w, x: jax.lax.conv_general_dilated(x, w, strides, "SAME", None, None, layout)


@pytest.mark.parametrize(
    ("layer", "weight", "inputs", "is_rounded"),
    [
        (jax.jit(lambda w, x: x @ w), (3, 4), (2, 5, 3), True),
        (jax.vmap(lambda w, x: w @ x, (None, 0)), (4, 3), (5, 3), True),
        (lambda w, x: jnp.einsum("acbd,ebfa->cdef", w, x), (2, 3, 4, 5), (6, 4, 7, 2), True),
        (convolution(("NHWC", "HWIO", "NHWC")), (3, 3, 2, 4), (2, 4, 5, 2), True),
        (convolution(("NCHW", "OIHW", "NCHW")), (4, 2, 3, 3), (3, 2, 4, 5), True),
        (convolution(("NHWC", "HWIO", "NHWC"), (2, 2)), (3, 3, 2, 4), (2, 4, 5, 2), False),
        (lambda w, x: jnp.matmul(x, w, precision="highest"), (3, 4), (5, 3), False),
        (lambda w, x: (x * w) @ x.T, (3,), (5, 3), False),
    ],
)
def test_results_and_gradients_differ_only_by_rounding(layer, weight, inputs, is_rounded):
    generator = np.random.default_rng(0)
    weight, inputs = (generator.normal(size=shape).astype("f") for shape in (weight, inputs))

    def network(w, x):
        # The gradient must go straight through `sign`, as the network says.
        through = jax.custom_jvp(jnp.sign)
        through.defjvp(lambda x, change: (through(*x), change[0]))
        return layer(through(w) / 3, x + jax.lax.stop_gradient(x))

    def with_gradients(function):
        result, pull_back = jax.vjp(function, weight, inputs)
        return result, *pull_back(result)

    exact, rough = jax.jit(
        lambda: [with_gradients(f) for f in (network, lambda *a: call_in_bfloat16(network, *a))]
    )()
    for ours, theirs in zip(*jax.device_get((rough, exact)), strict=True):
        error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
        assert ours.dtype == np.float32 and ours.shape == theirs.shape and error < 0.02
        assert (error > 1e-5) == is_rounded or jax.default_backend() != "cpu"
