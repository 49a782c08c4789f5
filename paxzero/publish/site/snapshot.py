"""Pickles a server's objects so that they load in a page, which has no JAX, pax or pydantic."""

import io
import pickle
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pydantic

from paxzero.backend.callbacks import CheckedProgram
from paxzero.backend.javascript.recording import function_of
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment
from paxzero.game.plain.hosted_game import HostedGame, hosted_class
from paxzero.publish.in_page.arrays import as_array
from paxzero.publish.in_page.programs import Program, name_of
from paxzero.publish.in_page.trees import Shaped
from paxzero.publish.site.bare_game import Bare, reduce_class, reduce_game
from paxzero.publish.site.sources import StaysBehindError


def is_a_network(value: Any) -> bool:
    """Its weights are part of the programs in JavaScript, so the page's Python has None for it."""
    return isinstance(value, pax.Module) and not isinstance(value, Enviroment)


def dumps(value: Any) -> bytes:
    """Raises StaysBehindError for an object that cannot be pickled."""
    try:
        _Pickler(content := io.BytesIO()).dump(value)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise StaysBehindError(
            f"The game holds an object that cannot be sent to a page: {error}"
        ) from None
    return content.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        match value:
            case jax.Array():
                return as_array, (np.asarray(value, _type_in_a_page(value.dtype)),)
            case jax.ShapeDtypeStruct():
                return Shaped, (value.shape, _type_in_a_page(value.dtype))
            case CheckedProgram():
                return Program, (name_of(function_of(value)),)
            case pydantic.BaseModel():
                return object.__new__, (type(value),), vars(value)
            case Path():  # visitors are not told where the user keeps their files
                return Path, (value.name,)
            case type() if issubclass(value, HostedGame) and value is not HostedGame:
                return hosted_class, (value.host,)
            case type() if issubclass(value, Bare):
                return reduce_class(value)
            case Bare():
                return reduce_game(value)
        return (type(None), ()) if is_a_network(value) else NotImplemented


def _type_in_a_page(dtype: Any) -> np.dtype:
    return np.dtype(np.float32 if jnp.issubdtype(dtype, jnp.floating) else dtype)
