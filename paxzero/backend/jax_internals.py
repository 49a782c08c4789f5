"""The names in JAX that the engine uses, though they may change with any release."""

from paxzero.backend.assumptions import relying_on

with relying_on("the classes of traced programs"):
    from jax.core import ShapedArray, Tracer
    from jax.extend.core import (
        ClosedJaxpr,
        Jaxpr,
        JaxprEqn,
        Literal,
        jaxpr_as_fun,
        jaxprs_in_params,
    )
with relying_on("jax.experimental.multihost_utils"):
    from jax.experimental.multihost_utils import broadcast_one_to_all, process_allgather

__all__ = [
    "ClosedJaxpr",
    "Jaxpr",
    "JaxprEqn",
    "Literal",
    "ShapedArray",
    "Tracer",
    "broadcast_one_to_all",
    "jaxpr_as_fun",
    "jaxprs_in_params",
    "process_allgather",
]
