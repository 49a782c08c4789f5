"""Random keys as plain numbers, since NumPy cannot hold a key and so no file can."""

from typing import Any

import jax


def is_key(value: Any) -> bool:
    """Is it an array of JAX's typed keys, or the shape of one?"""
    return hasattr(value, "dtype") and jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)


def without_keys(tree: Any) -> Any:
    """With each key's uint32 data in its place."""
    return jax.tree.map(lambda leaf: jax.random.key_data(leaf) if is_key(leaf) else leaf, tree)


def with_keys(tree: Any, like: Any) -> Any:
    """The reverse. `like` has the shapes of the tree that had keys."""

    def restored(leaf: Any, shape: Any) -> Any:
        return jax.random.wrap_key_data(leaf) if is_key(shape) else leaf

    return jax.tree.map(restored, tree, like)
