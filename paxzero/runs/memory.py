"""Refuses, before it starts, a run that cannot fit in memory."""

import math

import jax

from paxzero.backend.memory_limit import BASE_BYTES, memory_limit
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.networks import StructuredNetwork
from paxzero.search.layout import node_bytes
from paxzero.study.structure import parse_structure
from paxzero.training.replay import position_bytes, replay_shapes
from paxzero.training.self_play import list_length


def estimate_memory(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> dict[str, int]:
    """Bytes for the largest parts of a run on all devices, by the flags that size them."""
    rows = replay_shapes(settings, env, agent)
    one_position = position_bytes(settings, env, agent)
    length = list_length(settings, env)
    round_bytes = settings.num_games * settings.moves_per_round * (one_position + 16 * length)
    weights = jax.tree.leaves(agent)
    # Each layer keeps its output for the gradient; a convolution has one for every cell.
    cells = math.prod(rows.moves.observation.shape[2:4])
    activations = sum(w.shape[-1] * (cells if w.ndim > 2 else 1) for w in weights if w.ndim > 1)
    if isinstance(agent, StructuredNetwork):  # its tower's layers have outputs for every cell too
        cells = parse_structure(agent.structure_json).board.num_cells
        of_tower = jax.tree.leaves(getattr(agent, "tower", None))
        activations += cells * sum(w.shape[-1] for w in of_tower if w.ndim > 1)
    return {
        "--replay-size": (2 + bool(settings.records)) * one_position * rows.moves.carry.size,
        "--num-games or --moves-per-round": round_bytes,
        "--num-games or --num-simulations": settings.num_games
        * (settings.num_simulations + 1)
        * node_bytes(env, settings.num_simulations, length),
        "--batch-size": settings.batch_size * (one_position + 12 * activations),
        "the network's size in --agent-args": 12
        * sum(w.nbytes for w in weights)
        * jax.device_count(),
    }


def check_memory(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> None:
    """Raise UserError if this process's share exceeds all the memory that its devices have."""
    parts = estimate_memory(settings, env, agent)
    needed = sum(parts.values()) * jax.local_device_count() / jax.device_count()
    if jax.process_count() > 1 and settings.save_interval:  # each device gathers it whole
        needed += parts["--replay-size"] / (2 + bool(settings.records)) * jax.local_device_count()
    limit = sum(
        (device.memory_stats() or {}).get("bytes_limit", 0) for device in jax.local_devices()
    )
    if not limit:  # a CPU's devices share the host's
        needed, limit = needed + BASE_BYTES, memory_limit()
    if needed > limit:
        raise UserError(
            f"This run needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{limit / 1e9:.1f} GB. Lower {max(parts, key=parts.__getitem__)}."
        )
