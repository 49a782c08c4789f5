"""Runs a batched program on every core of a CPU, a slice of the batch on each."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.processes import usable_cores

NARROWEST_LANE = 32  # of a short program, where a thread's own cost counts


class Lanes:
    """For `function(shared, batch)`, whose results for a row depend on no other row.

    XLA keeps only one core busy through a search's many small operations, so slices that each
    have a thread are nearly twice as fast on two cores. An accelerator gets the batch whole.
    """

    def __init__(
        self, function: Callable[[Any, Any], Any], batch_size: int, narrowest: int = NARROWEST_LANE
    ) -> None:
        most = (
            min(len(usable_cores()), batch_size // narrowest)
            if jax.default_backend() == "cpu"
            else 1
        )
        # Lanes of one width share one compiled program.
        self.count = max(n for n in range(1, max(most, 1) + 1) if batch_size % n == 0)
        self._program = jit(function)
        self._threads = ThreadPoolExecutor(self.count)
        self._compiled_for: set[object] = set()

    def __call__(self, shared: Any, batch: Any) -> Any:
        """The results as NumPy arrays. The leaves of `batch` and of the results are [B, ...]."""
        leaves, structure = jax.tree.flatten(batch)
        pieces = (np.split(np.asarray(leaf), self.count) for leaf in leaves)
        slices = [jax.tree.unflatten(structure, lane) for lane in zip(*pieces, strict=True)]
        leaves, structure = jax.tree.flatten((shared, slices[0]))
        if (kind := (structure, *map(np.shape, leaves))) not in self._compiled_for:
            self._program.lower(shared, slices[0]).compile()  # once here, not in every thread
            self._compiled_for.add(kind)
        results = self._threads.map(
            lambda part: jax.device_get(self._program(shared, part)), slices
        )
        return jax.tree.map(lambda *parts: np.concatenate(parts), *results)
