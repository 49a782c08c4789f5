"""The base classes of games."""

import importlib
from typing import TYPE_CHECKING, Any

from paxzero.game.plain_game import PlainGame

if TYPE_CHECKING:
    from paxzero.game.compiled_game import Enviroment

    Environment = Enviroment

__all__ = ["Enviroment", "Environment", "PlainGame"]


def __getattr__(name: str) -> Any:
    """Only compiled rules need JAX, which would slow down the processes that run plain ones."""
    if name not in __all__:
        raise AttributeError(f"module 'games.env' has no attribute {name!r}")
    return importlib.import_module("paxzero.game.compiled_game").Enviroment
