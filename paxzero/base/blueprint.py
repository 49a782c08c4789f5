"""Builds a game and its agent from class paths and arguments, and checks that they fit."""

import inspect
from collections.abc import Mapping
from typing import Any

import jax
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from paxzero.base.classes import import_class
from paxzero.base.errors import UserError, did_you_mean
from paxzero.base.functional import batched_policy, env_step, reset_env
from paxzero.base.game import REQUIRED_METHODS, Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings

_AGENT_SHAPE_ARGUMENTS = ("input_dims", "num_actions")
_SMALLEST_BOARD_FOR_CONVOLUTIONS = 9


class Blueprint(BaseModel):
    """All that it takes to build a model again, but its weights."""

    game: str
    game_args: dict[str, JsonValue]
    agent: str
    agent_args: dict[str, JsonValue]


def build(
    game: str,
    game_args: Mapping[str, Any],
    agent: str | None,
    agent_args: Mapping[str, Any],
    seed: int = 0,
) -> tuple[Blueprint, Enviroment, pax.Module]:
    """A new game and an untrained agent for it, the game's default one if `agent` is None.

    The blueprint spells out default arguments too, so that it outlives a change of defaults.
    """
    rules = game_class(game)
    game_args = _complete_arguments(rules, game_args, "--game-args")
    env = reset_env(rules(**game_args))
    _check_state_is_fixed(env)
    observation = jax.eval_shape(lambda env: env.canonical_observation(), env)

    defaults = game_defaults(env)
    default_agent = defaults.agent or _agent_for(observation.shape)
    agent = agent or default_agent
    if agent == default_agent:
        agent_args = {**defaults.agent_args, **agent_args}
    agent_class = _agent_class(agent)
    agent_args = _complete_arguments(agent_class, agent_args, "--agent-args")
    pax.seed_rng_key(seed)
    network = agent_class(input_dims=observation.shape, num_actions=env.num_actions(), **agent_args)
    _check_outputs(network, observation, env.num_actions())
    blueprint = Blueprint(game=game, game_args=game_args, agent=agent, agent_args=agent_args)
    return blueprint, env, network


def game_defaults(env: Enviroment) -> TrainSettings:
    """The settings that the game itself asks for."""
    values = env.default_settings()
    try:
        return TrainSettings.parse(values)
    except UserError as error:
        raise UserError(f"In {type(env).__name__}.default_settings: {error}") from None


def _agent_for(input_dims: tuple[int, ...]) -> str:
    large_board = len(input_dims) > 1 and min(input_dims[:2]) >= _SMALLEST_BOARD_FOR_CONVOLUTIONS
    return "agents.resnet.ResNet" if large_board else "agents.mlp.ResidualMLP"


def game_class(path: str) -> type:
    """The class at `path`, if it is a game with every required method."""
    found = import_class(path)
    if not issubclass(found, Enviroment):
        raise UserError(f"{path} is not a game: a game is a subclass of games.env.Enviroment.")
    missing = [name for name in REQUIRED_METHODS if getattr(found, name) is vars(Enviroment)[name]]
    if missing:
        raise UserError(f"{path} is not a whole game: it must define {', '.join(missing)}.")
    return found


def _agent_class(path: str) -> type:
    found = import_class(path)
    if issubclass(found, pax.Module) and not issubclass(found, Enviroment):
        parameters = _parameters(found)
        if _takes_any_keyword(parameters) or set(_AGENT_SHAPE_ARGUMENTS) <= set(parameters):
            return found
    raise UserError(
        f"{path} is not an agent: an agent is a pax.Module that is built with input_dims and "
        "num_actions, such as agents.mlp.ResidualMLP."
    )


def _parameters(cls: Any) -> dict[str, inspect.Parameter]:
    if cls.__init__ is pax.Module.__init__:
        return {}
    return dict(list(inspect.signature(cls.__init__).parameters.items())[1:])


def _takes_any_keyword(parameters: Mapping[str, inspect.Parameter]) -> bool:
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())


def _complete_arguments(cls: type, given: Mapping[str, Any], flag: str) -> dict[str, Any]:
    """`given`, checked against the constructor, with its plain default values added."""
    parameters = _parameters(cls)
    reserved = () if issubclass(cls, Enviroment) else _AGENT_SHAPE_ARGUMENTS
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
        if name not in given:
            if parameter.default is parameter.empty:
                raise UserError(f"{cls.__name__} needs a value for {name}: give it in {flag}.")
            if isinstance(parameter.default, int | float | str | None):
                arguments[name] = parameter.default
        elif parameter.annotation in (bool, int, float, str) and given[name] != parameter.default:
            try:
                TypeAdapter(parameter.annotation).validate_python(given[name], strict=True)
            except ValidationError:
                kind = parameter.annotation.__name__
                raise UserError(f"{flag}: {name} must be {kind}, not {given[name]!r}.") from None
    return arguments


def _check_state_is_fixed(env: Enviroment) -> None:
    """Compiled loops need a state of arrays whose shapes a move does not change."""

    def layout(game: Enviroment, name: str) -> object:
        return jax.tree.map(lambda leaf: getattr(leaf, "shape", leaf), vars(game).get(name))

    stepped, _ = jax.eval_shape(env_step, env, jax.ShapeDtypeStruct((), "int32"))
    for name in vars(stepped):
        if name.endswith("_pytree_attributes") or isinstance(vars(stepped)[name], pax.Module):
            continue
        if layout(env, name) != layout(stepped, name):
            raise UserError(
                f"{type(env).__name__}.step changes the type or shape of self.{name}. Whatever a "
                "move changes must be a JAX array of fixed shape: set it with jnp.array in reset."
            )


def _check_outputs(agent: pax.Module, observation: jax.ShapeDtypeStruct, num_actions: int) -> None:
    batch = jax.ShapeDtypeStruct((2, *observation.shape), observation.dtype)
    _, (logits, values) = jax.eval_shape(batched_policy, agent, batch)
    if logits.shape != (2, num_actions) or values.size != 2:
        raise UserError(
            f"{type(agent).__name__} does not fit this game: for 2 positions it must give logits "
            f"{(2, num_actions)} and values (2,), but gives {logits.shape} and {values.shape}."
        )
