"""The base class of every game. Importing it also makes `import pax` work on current JAX."""

from paxzero.base.game import Enviroment

Environment = Enviroment

__all__ = ["Enviroment", "Environment"]
