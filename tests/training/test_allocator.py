"""Memory that was freed during training is used again."""

import platform

import pytest

from helpers import ROOT, run_python, stand_in
from paxzero.base.settings import TrainSettings
from paxzero.runs import memory

_COUNT_PAGE_FAULTS = """
import resource
from paxzero.training.allocator import reusing_freed_memory

def faults():
    bytearray(40 * 2**20)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    bytearray(40 * 2**20)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

usual = faults()
with reusing_freed_memory():
    assert faults() < usual / 4, usual
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs it")
def test_a_large_block_is_not_mapped_anew():
    assert run_python("-c", _COUNT_PAGE_FAULTS, cwd=ROOT) == (0, "")


_REPEAT_A_LARGE_STEP = """
import resource
import jax
import jax.numpy as jnp
from paxzero.base.compiler import jit
from paxzero.training.allocator import reusing_freed_memory

def loss(weight, x):
    for _ in range(20):
        x = jnp.tanh(x @ weight)
    return x.sum()

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    jax.block_until_ready(step(*arguments))
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

arguments = jnp.eye(16), jnp.ones((2**16, 16))
step = jit(jax.grad(loss)).lower(*arguments).compile()
assert step.memory_analysis().temp_size_in_bytes > 64 * 2**20
with reusing_freed_memory():
    counts = [faults() for _ in range(24)]
assert min(counts) < max(counts) / 10 or max(counts) < 1000, counts  # huge pages make few
assert jnp.allclose(step(*arguments), jax.jit(jax.grad(loss))(*arguments), rtol=1e-2)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs it")
def test_nor_is_the_scratch_memory_of_a_large_step():
    assert run_python("-c", _REPEAT_A_LARGE_STEP, cwd=ROOT, JAX_COMPILATION_CACHE_DIR="") == (0, "")


@pytest.mark.parametrize(("batch_size", "is_kept"), [(128, True), (2**17, False)])
def test_it_is_only_kept_where_there_is_plenty(monkeypatch, batch_size, is_kept):
    monkeypatch.setattr(memory, "memory_limit", lambda: 8 * 10**9)
    _, env, agent, *_ = stand_in("games.go.Go13x13")
    settings = TrainSettings(batch_size=batch_size, replay_size=4096)
    assert memory.has_memory_to_spare(settings, env, agent) == is_kept
