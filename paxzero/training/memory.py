"""Refuses, before it starts, a run that cannot fit in memory."""

import jax
import psutil

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.search.tree import node_bytes
from paxzero.training.replay import position_bytes, replay_shapes


def estimate_memory(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> dict[str, int]:
    """Bytes for the largest parts of a run, by the flags that size them."""
    rows = replay_shapes(settings, env)
    one_position = position_bytes(env)
    round_bytes = (
        settings.num_games * settings.moves_per_round * (one_position + 16 * env.num_actions())
    )
    weights = jax.tree.leaves(agent)
    # Each layer keeps its output for the gradient; a convolution has one for every cell.
    cells = rows.moves.observation.size // rows.value_target.size
    activations = sum(w.shape[-1] * (cells if w.ndim > 2 else 1) for w in weights if w.ndim > 1)
    return {
        "--replay-size": 2 * one_position * rows.value_target.size,
        "--num-games or --moves-per-round": round_bytes,
        "--num-games or --num-simulations": settings.num_games
        * (settings.num_simulations + 1)
        * node_bytes(env),
        "--batch-size": settings.batch_size * (one_position + 12 * activations),
        "the network's size in --agent-args": 12 * sum(w.nbytes for w in weights),
    }


def check_memory(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> None:
    """Raise UserError if the estimate exceeds all the memory that the device has."""
    parts = estimate_memory(settings, env, agent)
    needed = sum(parts.values())
    limit = (jax.devices()[0].memory_stats() or {}).get(
        "bytes_limit", psutil.virtual_memory().total
    )
    if needed > limit:
        raise UserError(
            f"This run needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{limit / 1e9:.1f} GB. Lower {max(parts, key=parts.__getitem__)}."
        )
