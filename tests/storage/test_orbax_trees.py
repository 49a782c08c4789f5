"""paxzero.save and paxzero.load."""

import os
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import paxzero
from helpers import assert_same_arrays
from paxzero.base.errors import UserError
from paxzero.storage.orbax_trees import read_leaves
from toys import BatchNormAgent


class Pair(NamedTuple):
    left: object
    right: object


arrays = hnp.arrays(
    st.sampled_from(["f4", "f8", "i1", "u8", "?", "c8"]), hnp.array_shapes(min_dims=0, min_side=0)
)
trees = st.recursive(
    arrays | st.none() | st.integers(-(2**62), 2**62) | st.text() | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.builds(Pair, inner, inner)
        | st.dictionaries(st.integers(0, 3), inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "a.b", "b", "%", "%root", "..", "é x"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=25)
@given(trees)
def test_any_pytree_comes_back_as_it_was(tmp_path_factory, tree):
    path = tmp_path_factory.mktemp("tree") / "saved"
    paxzero.save(path, tree)
    blank = jax.tree.map(
        lambda x: np.zeros_like(x) if isinstance(x, np.ndarray) else type(x)(), tree
    )
    loaded = paxzero.load(path, blank)
    assert jax.tree.structure(loaded) == jax.tree.structure(tree)
    for ours, theirs in zip(jax.tree.leaves(loaded), jax.tree.leaves(tree), strict=True):
        assert type(ours) is type(theirs)
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_modules_optimisers_and_keys_under_home_and_relative_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    half = {"half": jnp.arange(3, dtype=jnp.bfloat16) / 3, "none": jnp.zeros((0, 2)), "": {}}
    tree = [BatchNormAgent((4,), 4), optax.adam(1).init(half), half]
    paxzero.save("~/deep/tree", [tree, jax.random.key(7)])
    loaded, key = paxzero.load("deep/tree", [jax.tree.map(jnp.ones_like, tree), jax.random.key(0)])
    assert_same_arrays(loaded, tree)
    assert key == jax.random.key(7) and isinstance(loaded[2]["half"], jax.Array)


def test_a_misfit_is_named_and_nothing_is_replaced_without_force(tmp_path):
    path = tmp_path / "tree"
    paxzero.save(path, {"a": [np.zeros(2)]})
    with pytest.raises(UserError, match=r"a/0 is float64\[2\], not float64\[3\]"):
        paxzero.load(path, {"a": [np.zeros(3)]})
    with pytest.raises(UserError, match="already exists"):
        paxzero.save(path, 1)
    with pytest.raises(UserError, match="must be an array"):
        paxzero.save(path, [object()], force=True)
    with pytest.raises(UserError, match="not replaced even by force"):
        paxzero.save(tmp_path, 1, force=True)
    with pytest.raises(UserError, match="claims more than"):
        read_leaves(path, max_bytes=15)
    paxzero.save(path, 2.5, force=True)
    assert paxzero.load(path, 0.0) == 2.5 and os.listdir(tmp_path) == ["tree"]
