"""The training state, and its form as named arrays in a state file."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.base.positions import Positions
from paxzero.storage.weights import stored_dtype
from paxzero.training.optimizer import OptimizerState
from paxzero.training.replay import Replay


class State(NamedTuple):
    """All that training needs beside the weights and counters."""

    optimizer: OptimizerState
    games: Positions
    replay: Replay


def to_arrays(state: State) -> dict[str, np.ndarray]:
    """Every leaf, under a name that begins with its part's."""
    return {
        name: np.asarray(leaf, stored_dtype(leaf.dtype))
        for part, tree in state._asdict().items()
        for name, leaf in _named(part, _by_name(part, tree)).items()
    }


def from_arrays(new: State, arrays: Mapping[str, np.ndarray]) -> tuple[State, list[str]]:
    """The saved state, and the parts kept from `new` because settings changed their shapes."""
    parts, unfit = new._asdict(), []
    for part, tree in parts.items():
        template = _by_name(part, tree)
        wanted = _named(part, template)
        saved = {name: array for name, array in arrays.items() if name.startswith(f"{part}/")}
        if _shapes(saved) != _shapes(wanted):
            unfit.append(part)
            continue
        leaves = jax.device_put(
            [np.array(saved[name], like.dtype) for name, like in wanted.items()]
        )
        if part == "games":
            games = jax.tree.unflatten(jax.tree.structure(template), leaves)
            parts[part] = games._replace(env=tree.env.load_state_dict(games.env))
        else:
            parts[part] = jax.tree.unflatten(jax.tree.structure(tree), leaves)
    if "games" in unfit or "replay" in unfit:
        # Value targets run from the newest rows into the moves that follow, so the two go together.
        parts.update(games=new.games, replay=new.replay)
        unfit = sorted({*unfit, "games", "replay"})
    return State(**parts), unfit


def _by_name(part: str, tree: Any) -> Any:
    return tree._replace(env=tree.env.state_dict()) if part == "games" else tree


def _named(part: str, tree: Any) -> dict[str, jax.Array]:
    return {
        f"{part}/{jax.tree_util.keystr(path, simple=True, separator='/')}": leaf
        for path, leaf in jax.tree.leaves_with_path(tree)
    }


def _shapes(arrays: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}
