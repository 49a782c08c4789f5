"""Whether training multiplies in bfloat16. The weights themselves are always float32."""

from paxzero.base.compiler import bfloat16_is_faster
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings


def uses_bfloat16(settings: TrainSettings, agent: pax.Module | None) -> bool:
    """Only the built-in networks can."""
    is_wanted = settings.precision == "bfloat16" if settings.precision else bfloat16_is_faster()
    return is_wanted and hasattr(agent, "_in_bfloat16")


def at_its_precision(settings: TrainSettings, agent: pax.Module) -> pax.Module:
    """The network to compute with."""
    return agent._in_bfloat16() if uses_bfloat16(settings, agent) else agent
