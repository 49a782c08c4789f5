"""Times compiled programs side by side."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import jax


def best_times(work: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, float]:
    """The least seconds that each piece of work took. They take turns, to share the noise."""
    best = dict.fromkeys(work, float("inf"))
    for _ in range(repeats + 1):  # the first compiles, and so is never the best
        for name, run in work.items():
            began = time.perf_counter()
            jax.block_until_ready(run())
            best[name] = min(best[name], time.perf_counter() - began)
    return best


def race(work: Mapping[str, Callable[[], Any]], count: int, repeats: int) -> dict[str, float]:
    """How many of `count` items each does a second, and the ratio of the first to the next best."""
    speed = {name: round(count / seconds) for name, seconds in best_times(work, repeats).items()}
    ours, *others = speed.values()
    return {**speed, "ratio": round(ours / max(others), 2)}
