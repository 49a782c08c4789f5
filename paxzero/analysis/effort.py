"""How far hints and reviews search. It never depends on a clock, so they are always the same."""

import math

import jax

from paxzero.base.networks import StructuredNetwork
from paxzero.storage.models import Model
from paxzero.study.structure import parse_structure

_PRODUCTS_A_POSITION = 2**30
_FEWEST, _MOST, _MOST_FOR_PLAIN_RULES = 64, 4096, 512
_MOST_FORMS = 8  # over which the default network averages


def affordable_simulations(model: Model) -> int:
    """For one position in a fraction of a second: the larger the network, the fewer."""
    observation = jax.eval_shape(lambda env: env.canonical_observation(), model.env)
    cells = math.prod(observation.shape[:2])  # a convolution's weights are used at each
    products = sum(w.size * (cells if w.ndim > 3 else 1) for w in jax.tree.leaves(model.agent))
    if isinstance(model.agent, StructuredNetwork):
        products *= min(len(parse_structure(model.agent.structure_json).symmetries), _MOST_FORMS)
    most = _MOST_FOR_PLAIN_RULES if model.env.RULES_RUN_ON_THE_HOST else _MOST
    return min(max(_PRODUCTS_A_POSITION // max(products, 1), _FEWEST), most)
