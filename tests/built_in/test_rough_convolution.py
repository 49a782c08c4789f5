"""The convolution that takes bfloat16 on a CPU, beside XLA's own in float32."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from agents.resnet import ResNet
from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.backend.rough_convolution import rough_convolution


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="a GPU's convolution may round")
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 5), (4, 3)])
def test_small_whole_numbers_give_exactly_xla_s_results_and_gradients(rows, columns):
    generator = np.random.default_rng(0)
    shapes = (2, rows, columns, 3), (3, 3, 3, 5), (5,), (2, rows, columns, 5)
    *arguments, change = (generator.integers(-2, 3, shape).astype("f") for shape in shapes)

    def plain(x, w):
        return jax.lax.conv(x.transpose(0, 3, 1, 2), w.transpose(3, 2, 0, 1), (1, 1), "SAME")

    def with_gradients(convolve):
        result, pull_back = jax.vjp(convolve, *arguments)
        return result, *pull_back(change)

    def both():
        rough = with_gradients(lambda x, w, b: rough_convolution(x, w.astype(jnp.bfloat16), b))
        return rough, with_gradients(lambda x, w, b: plain(x, w).transpose(0, 2, 3, 1) + b)

    jax.tree.map(np.testing.assert_array_equal, *jit(both, with_ynnpack=True)())


def test_a_subclass_s_own_convolutions_stay_in_float32():
    network = ResNet((3, 3), 9, 2, 1).set_attribute("own", pax.Conv2D(2, 2, 3))._in_bfloat16()
    assert network.blocks[0].first.weight.dtype == jnp.bfloat16
    assert network.own.weight.dtype == np.float32
