"""All the devices of a run, in a row. Each has its own games, and a copy of the network."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from paxzero.backend.compiler import jit
from paxzero.backend.jax_internals import process_allgather

AXIS = "devices"
COPIED: Any = PartitionSpec()
BY_GAME: Any = PartitionSpec(AXIS)  # for leaves [B, ...]
BY_COLUMN: Any = PartitionSpec(None, AXIS)  # for leaves [T, B, ...]


class Devices:
    """A `layout` is one of the three above, or a tree of them that is a prefix of the data's."""

    def __init__(self) -> None:
        self.mesh = Mesh(np.array(jax.devices()), (AXIS,))
        self.count = self.mesh.size

    def place(self, tree: Any, layout: Any = COPIED) -> Any:
        """Put arrays that every process has whole on the devices."""

        def put(leaf: Any, sharding: NamedSharding) -> jax.Array:
            array = np.asarray(leaf)
            return jax.make_array_from_callback(array.shape, sharding, array.__getitem__)

        return jax.tree.map(
            lambda sharding, part: jax.tree.map(lambda leaf: put(leaf, sharding), part),
            self._shardings(layout),
            tree,
        )

    def on_each(self, function: Callable[..., Any], inputs: Any, outputs: Any) -> Any:
        """`function`, which sees only one device's share of the arrays."""
        return jax.shard_map(
            function, mesh=self.mesh, in_specs=inputs, out_specs=outputs, check_vma=False
        )

    def average(self, tree: Any) -> Any:
        """Inside `on_each`: each floating-point leaf's mean over the devices."""
        if self.count == 1:
            return tree
        leaves, structure = jax.tree.flatten(tree)
        real = {i: x for i, x in enumerate(leaves) if jnp.issubdtype(x.dtype, jnp.floating)}
        # Send all leaves in one message: on CPUs, every message waits for a busy core.
        joined, split = ravel_pytree(real)
        means = split(jax.lax.pmean(joined, AXIS))
        return jax.tree.unflatten(structure, [means.get(i, x) for i, x in enumerate(leaves)])

    def jit(self, function: Callable[..., Any], outputs: Any, **options: Any) -> Any:
        """A whole program, whose results have the layout `outputs`."""
        return jit(function, out_shardings=self._shardings(outputs), **options)

    def _shardings(self, layout: Any) -> Any:
        return jax.tree.map(lambda spec: NamedSharding(self.mesh, spec), layout)


def own_key(key: jax.Array) -> jax.Array:
    """Inside `on_each`: a uint32[2] key that no other device has."""
    return key + jax.lax.axis_index(AXIS).astype(key.dtype)


def to_host(tree: Any) -> Any:
    """A whole NumPy copy of each leaf. Every process must call this at the same point."""

    def fetch(leaf: jax.Array) -> np.ndarray:
        if leaf.is_fully_addressable or leaf.is_fully_replicated:
            return np.array(leaf)
        return process_allgather(leaf, tiled=True)

    return jax.tree.map(fetch, tree)


def local_copy(tree: Any) -> Any:
    """Of COPIED arrays, for work that involves no other device."""
    return jax.tree.map(lambda leaf: leaf.addressable_data(0), tree)


def describe_devices() -> str:
    """Such as "8 x NVIDIA H100 in 2 processes"."""
    count, processes = jax.device_count(), jax.process_count()
    kind = f"{count} x " * (count > 1) + jax.local_devices()[0].device_kind
    return kind + f" in {processes} processes" * (processes > 1)
