"""Whether training multiplies in bfloat16. The weights themselves are always float32."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import jax

from paxzero.backend.compiler import bfloat16_is_faster, true_float32
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.networks import StructuredNetwork


def uses_bfloat16(settings: TrainSettings, agent: pax.Module | None) -> bool:
    """Only the built-in networks can."""
    is_wanted = settings.precision == "bfloat16" if settings.precision else bfloat16_is_faster()
    return is_wanted and hasattr(agent, "_in_bfloat16")


def optimizer_dtype(settings: TrainSettings, agent: pax.Module) -> str:
    """For the factors of the optimiser's products. bfloat16 has been tried only on a CPU."""
    is_rough = uses_bfloat16(settings, agent) and jax.default_backend() == "cpu"
    return "bfloat16" if is_rough else "float32"


def suits_ynnpack(settings: TrainSettings, agent: pax.Module, learning: bool = False) -> bool:
    """Are XLA's YNNPACK products the faster? The gradients of convolutions gain nothing."""
    has_convolutions = any(leaf.ndim == 4 for leaf in jax.tree.leaves(agent.parameters()))
    return (
        uses_bfloat16(settings, agent)
        or isinstance(agent, StructuredNetwork)
        or (has_convolutions and not learning)
    )


def product_precision(settings: TrainSettings) -> AbstractContextManager[Any]:
    """For tracing a program: with --precision float32, even a GPU's products are not rounded."""
    return true_float32() if settings.precision == "float32" else nullcontext()


def at_its_precision(settings: TrainSettings, agent: pax.Module) -> pax.Module:
    """The network to compute with."""
    return agent._in_bfloat16() if uses_bfloat16(settings, agent) else agent
