"""Builds a game and its agent from class paths and arguments, and checks that they fit."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import jax

from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import import_class
from paxzero.base.errors import UserError, did_you_mean
from paxzero.base.settings import PER_COMMAND, TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.functional import reset_env
from paxzero.game.kinds import game_class, make_game
from paxzero.game.move_values import stored_encoding_of
from paxzero.game.networks import StructuredNetwork
from paxzero.game.plain import open_spiel
from paxzero.game.shapes import check_agent, check_game
from paxzero.game.wrapped_networks import as_agent, wrapper_for
from paxzero.storage.blueprint import Blueprint, GameBlueprint
from paxzero.study.results import with_results_judged
from paxzero.study.structure import Structure
from paxzero.study.study import study_game

DEFAULT_AGENT = "agents.game_net.GameNet"
_AGENT_SHAPE_ARGUMENTS = ("input_dims", "num_actions")

StructureSource = Callable[[Enviroment], Structure]


def build(
    game: str,
    game_args: Mapping[str, Any],
    agent: str | None,
    agent_args: Mapping[str, Any],
    seed: int = 0,
    structure_of: StructureSource | None = None,
    is_recorded: bool = False,
    encoding: str | None = None,
    size_of: Callable[[Enviroment, Structure], float] = lambda *_: 1,
) -> tuple[Blueprint, Enviroment, pax.Module]:
    """A new game and an untrained agent for it, the game's default one if `agent` is None.

    A network that needs the game's structure gets it from `structure_of`, or from a new study.
    The blueprint spells out default arguments too, so that it outlives a change of defaults. If
    `agent_args` are from one that `is_recorded`, the game's present choices do not add to them.
    """
    rules, env = checked_game(game, game_args, encoding)
    observation = jax.eval_shape(lambda env: env.canonical_observation(), env)

    defaults = game_defaults(env)
    default_agent = defaults.agent or DEFAULT_AGENT
    agent = agent or default_agent
    if agent == default_agent and not is_recorded:
        agent_args = {**defaults.agent_args, **agent_args}
    agent_class = _agent_class(agent)
    reserved = ("structure",) * issubclass(agent_class, StructuredNetwork)
    given = {"input_dims": observation.shape, "num_actions": env.num_actions()}
    if (wrapper := wrapper_for(agent_class)) and wrapper.SEED_ARGUMENT in _parameters(agent_class):
        given[wrapper.SEED_ARGUMENT] = wrapper.randomness(seed)
    completed = _complete_arguments(agent_class, agent_args, "--agent-args", (*given, *reserved))
    if issubclass(agent_class, StructuredNetwork):
        given["structure"] = structure_of(env) if structure_of else study_game(env).structure
        size = size_of(env, given["structure"])
        completed |= agent_class.sizes_for(given["structure"], size) | dict(agent_args)
    pax.seed_rng_key(seed)
    network = as_agent(agent_class(**given, **completed))
    check_agent(network, observation, env)
    blueprint = Blueprint(
        **rules.model_dump(), agent=agent, agent_args=completed, encoding=stored_encoding_of(env)
    )
    return blueprint, env, network


def checked_game(
    game: str, game_args: Mapping[str, Any], encoding: str | None = None
) -> tuple[GameBlueprint, Enviroment]:
    """A game at its start, whose shapes suit the engine."""
    game_args, env = new_game(game, game_args, encoding)
    env = reset_env(env)
    check_game(env)
    return GameBlueprint(game=game, game_args=game_args), with_results_judged(env)


def new_game(
    game: str, game_args: Mapping[str, Any], encoding: str | None = None
) -> tuple[dict[str, Any], Enviroment]:
    """The arguments with their defaults spelled out, and the game as its constructor leaves it."""
    rules = game_class(game)
    if not open_spiel.is_a_user_s_game(rules):  # whose parameters the adapter checks
        game_args = _complete_arguments(rules, game_args, "--game-args")
    return dict(game_args), make_game(rules, game_args, encoding)


def game_defaults(env: Enviroment) -> TrainSettings:
    """The settings that the game itself asks for."""
    values = env.default_settings()
    try:
        for name in values.keys() & {
            "game",
            "game_args",
            "seed",
            "init_from",
            "records",
            "openings",
            *PER_COMMAND,
        }:
            raise UserError(f"{name} is for the command to choose, not the game.")
        return TrainSettings.parse(values)
    except UserError as error:
        raise UserError(f"In {type(env).__name__}.default_settings: {error}") from None


def _agent_class(path: str) -> type:
    found = import_class(path)
    if (issubclass(found, pax.Module) or wrapper_for(found)) and not issubclass(found, Enviroment):
        parameters = _parameters(found)
        if _takes_any_keyword(parameters) or set(_AGENT_SHAPE_ARGUMENTS) <= set(parameters):
            return found
    raise UserError(
        f"{path} is not an agent: an agent is a pax, Flax NNX or Equinox module that is built with "
        "input_dims and num_actions, such as agents.mlp.ResidualMLP."
    )


def _parameters(cls: Any) -> dict[str, inspect.Parameter]:
    if cls.__init__ in (pax.Module.__init__, object.__init__):
        return {}
    return dict(list(inspect.signature(cls.__init__).parameters.items())[1:])


def _takes_any_keyword(parameters: Mapping[str, inspect.Parameter]) -> bool:
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())


def _complete_arguments(
    cls: type, given: Mapping[str, Any], flag: str, reserved: tuple[str, ...] = ()
) -> dict[str, Any]:
    """`given`, checked against the constructor, with its plain default values added."""
    parameters = _parameters(cls)
    named = {
        name: parameter
        for name, parameter in parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        and name not in reserved
    }
    for name in given:
        if name in reserved or (name not in named and not _takes_any_keyword(parameters)):
            advice = did_you_mean(name, named) or f" It takes {', '.join(named) or 'none'}."
            raise UserError(f"{flag}: {cls.__name__} has no argument {name}.{advice}")

    arguments = dict(given)
    for name, parameter in named.items():
        default = parameter.default
        if name in given:
            arguments[name] = _checked_value(parameter, given[name], flag)
        elif default is parameter.empty:
            raise UserError(f"{cls.__name__} needs a value for {name}: give it in {flag}.")
        elif isinstance(default, int | str | None) or (
            isinstance(default, float) and math.isfinite(default)
        ):
            arguments[name] = default
    return arguments


def _checked_value(parameter: inspect.Parameter, value: Any, flag: str) -> Any:
    """Against a plain annotation or, where there is none, a default that is a number."""
    kind = getattr(parameter.annotation, "__name__", parameter.annotation)
    wants_int = kind == "int" or (kind == "_empty" and type(parameter.default) is int)
    if wants_int and isinstance(value, float) and value.is_integer():
        return int(value)
    if parameter.annotation is parameter.empty and type(parameter.default) in (int, float):
        kind = "float"
    accepted = {"bool": (bool,), "int": (int,), "float": (int, float), "str": (str,)}.get(str(kind))
    if accepted and type(value) not in accepted and value != parameter.default:
        wanted = "a number" if kind == "float" else kind
        raise UserError(f"{flag}: {parameter.name} must be {wanted}, not {value!r}.")
    return value
