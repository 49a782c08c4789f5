"""AlphaZero self-play training on JAX and pax."""

import importlib
import sys
import time
from typing import Any

from paxzero.backend.pax_finder import PaxFinder
from paxzero.base.classes import BuiltInFinder

__version__ = "0.3.0"
_IN_API = (
    "analyze",
    "analyze_many",
    "load",
    "load_policy",
    "load_position",
    "open_model",
    "read_games",
    "save",
    "save_position",
    "train",
    "write_self_play",
)
_IN_NOTEBOOK = (
    "check_game",
    "export",
    "insights",
    "read_metrics",
    "report",
    "run_arena",
    "show_game",
)
__all__ = [*_IN_API, *_IN_NOTEBOOK]

IMPORTED_AT = time.monotonic()  # a command's --minutes count from here, before any slow import

sys.meta_path[:] = [PaxFinder, *sys.meta_path, BuiltInFinder]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'paxzero' has no attribute {name!r}")
    return getattr(
        importlib.import_module("paxzero.api" if name in _IN_API else "paxzero.notebook"), name
    )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
