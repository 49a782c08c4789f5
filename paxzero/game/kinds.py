"""The kinds of class that are games, and how each becomes an `Enviroment`."""

import functools
import inspect
import warnings
from collections.abc import Mapping
from typing import Any

import jax

from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import import_class, is_built_in
from paxzero.base.errors import Notice, UserError
from paxzero.game.compiled_game import REQUIRED_METHODS, Enviroment
from paxzero.game.functional import reset_env
from paxzero.game.module_state import ModuleState, Variable
from paxzero.game.name_clashes import explaining_clashes
from paxzero.game.natural.asking import defines, is_natural
from paxzero.game.natural.stored_encoding import read_encoding
from paxzero.game.plain import alpha_zero_general, open_spiel
from paxzero.game.plain.hosted_game import host_game
from paxzero.game.plain_game import NATURAL_METHODS, PLAIN_METHODS, PlainGame

_variables_when_last_made: dict[type, dict[Variable, bytes]] = {}


def game_class(path: str) -> type:
    """The class at `path`, if it is a game with every method that its kind requires."""
    found = import_class(path)
    required = _required_methods(found)
    if required is None:
        raise UserError(
            f"{path} is not a game: a game is a subclass of games.env.PlainGame or of "
            "games.env.Enviroment, or has the methods of one of them."
        )
    stubs = [*vars(Enviroment).values(), *vars(PlainGame).values(), None]
    if missing := [name for name in required if getattr(found, name, None) in stubs]:
        raise UserError(f"{path} is not a whole game: it must define {', '.join(missing)}.")
    if attributes := [name for name in required if not callable(getattr(found, name))]:
        raise UserError(f"{path}.{attributes[0]} must be a method, not a property or a value.")
    return found


def make_game(found: type, arguments: Mapping[str, Any], encoding: str | None = None) -> Enviroment:
    """As its constructor leaves it. For natural rules, a model brings its `encoding`."""
    if f"{found.__module__}.{found.__name__}" == open_spiel.ADAPTER:
        return _open_spiel_game(found, arguments)
    if _required_methods(found) is not REQUIRED_METHODS:
        stored = read_encoding(encoding) if encoding and is_natural(found) else None
        return host_game(found, arguments, stored)
    _forget_programs_of_other_rules(found)
    with explaining_clashes(found):
        env = _with_our_base(found)(**arguments)
        reset_env(env)  # the first call that pax takes part in
    return env


def _open_spiel_game(adapter: type, arguments: Mapping[str, Any]) -> Enviroment:
    env = host_game(adapter, arguments)
    start = env.plain_game()
    if start.warning:  # shown once here, and not by every worker
        warnings.warn(f"OpenSpiel says: {start.warning}", Notice, stacklevel=1)
    own_class = type(start.game)
    return host_game(own_class, arguments) if open_spiel.is_a_user_s_game(own_class) else env


def _forget_programs_of_other_rules(found: type) -> None:
    """JAX bakes globals into a program, and would go on using it after a script changed them."""
    if is_built_in(f"{found.__module__}.{found.__name__}"):
        return
    variables = ModuleState(found).digests
    if _variables_when_last_made.setdefault(found, variables) != variables:
        _variables_when_last_made[found] = variables
        jax.clear_caches()


def _required_methods(found: type) -> tuple[str, ...] | None:
    if issubclass(found, Enviroment):
        return REQUIRED_METHODS
    if open_spiel.is_a_user_s_game(found):
        return ("new_initial_state",)
    if alpha_zero_general.is_in_its_style(found):
        return alpha_zero_general.METHODS
    is_numbered = defines(found, "legal_actions") or defines(found, "num_actions")
    if (
        is_numbered
        and hasattr(found, "legal_actions")
        and hasattr(found, "play")
        and not is_natural(found)
    ):
        return PLAIN_METHODS
    if issubclass(found, PlainGame) or (is_natural(found) and hasattr(found, "play")):
        return NATURAL_METHODS
    return REQUIRED_METHODS if hasattr(found, "invalid_actions") else None


@functools.cache
def _with_our_base(found: type) -> type:
    """For compiled rules on a base class of their own project's, as in a0-jax."""
    if issubclass(found, Enviroment):
        return found
    methods = (
        {}
        if issubclass(found, pax.Module)
        else {"step": pax.pure(inspect.getattr_static(found, "step"))}
    )
    owner = next((base for base in found.__mro__ if "symmetries" in vars(base)), found)
    if owner.__name__ == Enviroment.__name__:  # a default, which must not overrule the study
        methods["symmetries"] = Enviroment.symmetries
    return type(found.__name__, (found, Enviroment), {"__module__": found.__module__, **methods})
