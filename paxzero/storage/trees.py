"""Pytrees as leaves by name, which is how every format stores them, and the checked way back."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError

Leaves = Mapping[str, Any]
"""By names such as layers/0/weight."""


def without_modules(tree: Any) -> Any:
    """With each pax module replaced by its state dict, which has names."""
    return jax.tree.map(lambda x: x.state_dict() if _is_module(x) else x, tree, is_leaf=_is_module)


def named_leaves(tree: Any) -> dict[str, Any]:
    """Every leaf, in order."""
    leaves = {}
    for path, leaf in jax.tree.leaves_with_path(without_modules(tree)):
        name = jax.tree_util.keystr(path, simple=True, separator="/")
        if name in leaves:
            raise UserError(f"Two leaves have the name {name:.80}.")
        leaves[name] = leaf
    return leaves


def with_leaves(template: Any, leaves: Leaves) -> Any:
    """A tree like `template` that holds `leaves`."""
    plain = without_modules(template)
    filled = jax.tree.unflatten(jax.tree.structure(plain), map(leaves.get, named_leaves(plain)))
    return jax.tree.map(
        lambda old, new: old.load_state_dict(new) if _is_module(old) else new,
        template,
        filled,
        is_leaf=_is_module,
    )


def find_misfit(wanted: Leaves, found: Leaves, describe: Callable[[Any], str]) -> str | None:
    """The first leaf that is missing, has another description, or is one too many."""
    for name, leaf in wanted.items():
        if name not in found:
            return f"{name or 'the one leaf'} is missing"
        if describe(found[name]) != describe(leaf):
            return f"{name or 'the one leaf'} is {describe(found[name])}, not {describe(leaf)}"
    return next((f"{name:.80} is not expected" for name in found if name not in wanted), None)


def stored_dtype(dtype: np.dtype) -> np.dtype:
    """float32 for the likes of bfloat16, which NumPy does not know and float32 holds exactly."""
    return dtype if dtype.kind in "biufc" else np.dtype(np.float32)


def _is_module(node: Any) -> bool:
    return isinstance(node, pax.Module)
