"""An agent's weights as plain containers of NumPy arrays, and their checked way back."""

from pathlib import Path
from typing import Any

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.pax_bridge import pax


def to_numpy(tree: Any) -> Any:
    """A state dict with nothing in it that takes more than NumPy to read."""
    if isinstance(tree, dict):
        return {key: to_numpy(value) for key, value in tree.items()}
    if isinstance(tree, list | tuple):
        return (list if isinstance(tree, list) else tuple)(map(to_numpy, tree))
    return None if tree is None else np.asarray(tree, stored_dtype(tree.dtype))


def stored_dtype(dtype: np.dtype) -> np.dtype:
    """float32 for the likes of bfloat16, which NumPy does not know and float32 holds exactly."""
    return dtype if dtype.kind in "biufc" else np.dtype(np.float32)


def load_weights(agent: pax.Module, stored: Any, source: Path) -> pax.Module:
    """`agent` with the `stored` weights, each checked, since pax itself accepts anything."""

    def refuse(where: str, problem: str) -> UserError:
        return UserError(
            f"{source} does not hold weights for this {type(agent).__name__}: "
            f"{where.lstrip('/') or 'its content'} {problem}. Check the game, the agent and "
            "their arguments."
        )

    def match(wanted: Any, found: Any, where: str) -> Any:
        if isinstance(wanted, dict) and isinstance(found, dict):
            for key in wanted.keys() - found.keys():
                raise refuse(f"{where}/{key}", "is missing")
            for key in found.keys() - wanted.keys():
                raise refuse(f"{where}/{key!s:.80}", "is not a weight of the agent")
            return {key: match(wanted[key], found[key], f"{where}/{key}") for key in wanted}
        if _describe(found) != _describe(wanted):
            raise refuse(where, f"is {_describe(found)}, not {_describe(wanted)}")
        if isinstance(wanted, list | tuple):
            items = [match(item, found[i], f"{where}/{i}") for i, item in enumerate(wanted)]
            return getattr(wanted, "_make", type(wanted))(items)
        if wanted is None:
            return None
        if np.isnan(found).any():
            raise UserError(f"{source} is damaged: {where.lstrip('/')} holds NaN.")
        return jax.device_put(np.array(found, wanted.dtype))

    return agent.load_state_dict(match(agent.state_dict(), stored, ""))


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic | jax.Array):
        return f"{stored_dtype(value.dtype).name}{list(value.shape)}"
    if isinstance(value, list | tuple):
        return f"a sequence of {len(value)}"
    return "None" if value is None else f"a {type(value).__name__}"
