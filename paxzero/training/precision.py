"""Whether training multiplies in bfloat16. The weights themselves are always float32."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import jax

from paxzero.backend.bfloat16 import call_in_bfloat16
from paxzero.backend.compiler import bfloat16_is_faster, true_float32
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.networks import StructuredNetwork


def uses_bfloat16(settings: TrainSettings) -> bool:
    """As --precision says, or else if it is faster here."""
    return settings.precision == "bfloat16" if settings.precision else bfloat16_is_faster()


def optimizer_dtype(settings: TrainSettings) -> str:
    """For the factors of the optimiser's products. bfloat16 has been tried only on a CPU."""
    return "bfloat16" if uses_bfloat16(settings) and jax.default_backend() == "cpu" else "float32"


def suits_ynnpack(settings: TrainSettings, agent: pax.Module, learning: bool = False) -> bool:
    """Are XLA's YNNPACK products the faster? The gradients of convolutions gain nothing."""
    has_convolutions = any(leaf.ndim == 4 for leaf in jax.tree.leaves(agent.parameters()))
    return (
        uses_bfloat16(settings)
        or isinstance(agent, StructuredNetwork)
        or (has_convolutions and not learning)
    )


def product_precision(settings: TrainSettings) -> AbstractContextManager[Any]:
    """For tracing a program: with --precision float32, even a GPU's products are not rounded."""
    return true_float32() if settings.precision == "float32" else nullcontext()


def at_its_precision(settings: TrainSettings, agent: pax.Module | None) -> pax.Module:
    """The network to compute with."""
    if agent is None or not uses_bfloat16(settings):
        return agent
    return agent._in_bfloat16() if hasattr(agent, "_in_bfloat16") else InBfloat16(agent)


class InBfloat16(pax.Module):
    """Any network, with its layers rewritten as it is called."""

    def __init__(self, network: pax.Module) -> None:
        super().__init__()
        self.network = network

    def __call__(self, observations: jax.Array, batched: bool = False) -> Any:
        return self._run("__call__", observations, batched=batched)

    def __getattr__(self, name: str) -> Any:
        """It has `with_cells` only if its network does."""
        if name == "with_cells" and hasattr(self.network, name):
            return lambda observations: self._run(name, observations)
        raise AttributeError(name)

    def _run(self, method: str, observations: jax.Array, **options: Any) -> Any:
        @pax.pure
        def call(network: pax.Module, observations: jax.Array) -> tuple[pax.Module, Any]:
            return network, getattr(network, method)(observations, **options)

        self.network, outputs = call_in_bfloat16(call, self.network, observations)
        return outputs
