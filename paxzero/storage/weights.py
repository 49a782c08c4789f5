"""An agent's weights as NumPy arrays, and their checked way back."""

import hashlib
from pathlib import Path
from typing import Any

import jax
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.game.wrapped_networks import class_of
from paxzero.storage.trees import Leaves, find_misfit, named_leaves, stored_dtype, with_leaves

MAX_BYTES = 4 * 2**30


def to_numpy(tree: Any) -> Any:
    """A state dict with nothing in it that takes more than NumPy to read."""
    if isinstance(tree, dict):
        return {key: to_numpy(value) for key, value in tree.items()}
    if isinstance(tree, list | tuple):
        return (list if isinstance(tree, list) else tuple)(map(to_numpy, tree))
    return None if tree is None else np.asarray(tree, stored_dtype(tree.dtype))


def load_weights(agent: pax.Module, stored: Leaves, source: Path) -> pax.Module:
    """`agent` with the `stored` weights, each checked, since pax itself accepts anything."""
    wanted = named_leaves(agent)
    if misfit := find_misfit(wanted, stored, describe_weight):
        raise UserError(
            f"{source} does not hold weights for this {class_of(agent).__name__}: {misfit}. Check "
            "the game, the agent and their arguments."
        )
    for name in wanted:
        if np.isnan(stored[name]).any():
            raise UserError(f"{source} is damaged: {name} holds NaN.")
    arrays = {name: np.array(stored[name], like.dtype) for name, like in wanted.items()}
    return with_leaves(agent, jax.device_put(arrays))


def describe_weight(value: Any) -> str:
    """Such as float32[3, 4]."""
    if isinstance(value, np.ndarray | np.generic | jax.Array):
        return f"{stored_dtype(value.dtype).name}{list(value.shape)}"
    return f"a {type(value).__name__}"


def fingerprint(weights: Leaves) -> str:
    """A SHA-256 that is the same in whichever format the weights were stored."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode(errors="replace") + np.asarray(weights[name]).tobytes())
    return digest.hexdigest()
