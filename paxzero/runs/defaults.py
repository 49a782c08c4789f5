"""Chooses the settings that the user left open."""

import math
from collections.abc import Mapping
from typing import Any

import jax

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.functions import check_stored_name
from paxzero.base.settings import PER_COMMAND, TrainSettings, flag
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.evaluation import may_show_legal_moves
from paxzero.game.networks import StructuredNetwork
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.models.building import game_defaults
from paxzero.runs.device_sizes import REPLAY_BYTES, sizes_for_the_devices
from paxzero.runs.recipe import measure_shape, settings_for, shape_in, size_for
from paxzero.storage.blueprint import Blueprint
from paxzero.study.structure import Structure
from paxzero.training.replay import position_bytes

_USUAL_STEP_SECONDS = 50e-6
_MAY_BE_NONE = ("opponent", "openings", "wandb", "optimizer")
_TEXTBOOK = {
    "num_simulations": 48,
    "td_lambda": 1,
    "cell_weight": 0,
    "replay_candidates": 1,
    "branching": 0,
    "hindsight": 0,
    "sparring": False,
    "value_loss": "squared",
    "varied_openings": False,
    "opening_exploration": 1,
    "exploration": 0,
    "exploration_sharpness": 1,
}


def resolve_settings(
    given: TrainSettings,
    inherited: Mapping[str, Any],
    blueprint: Blueprint,
    env: Enviroment,
    agent: pax.Module,
) -> TrainSettings:
    """What is `given`, then the resumed run's settings, the game's own, and those for its shape."""
    shape = measure_shape(env, agent)
    values = settings_for(shape, given.minutes, _step_seconds(given, env))
    values["long_game"] = min(values["long_game"], env.max_num_steps())
    values |= {} if may_show_legal_moves(env) else {"max_legal_moves": None}
    bytes_each = position_bytes(TrainSettings(**values), env, agent)
    own = game_defaults(env)
    fitting = max(REPLAY_BYTES // bytes_each, 1)
    values["replay_size"] = min(TrainSettings(**values).replay_size, fitting)
    # The cross-entropy needs a value that comes from a tanh, which another network's may not.
    unsuited = {"value_loss"} if own.agent not in (None, blueprint.agent) else set()
    of_the_game = own.model_dump(exclude_unset=True, exclude=unsuited)
    values = _merged(values, of_the_game)
    flags = given.model_dump(exclude_unset=True, exclude_none=True)
    values |= sizes_for_the_devices(
        TrainSettings.parse(values), flags, env, shape.length, bytes_each
    )
    method_before = inherited.get("method", own.method)
    method = flags.get("method", method_before)
    # One method's settings do not suit the other.
    dropped = {*PER_COMMAND, *(_TEXTBOOK if method != method_before else ())}
    if flags.get("optimizer", inherited.get("optimizer")) != inherited.get("optimizer"):
        dropped.add("optimizer_args")
    _check_stored_functions(inherited, flags)
    values = _merged(
        values,
        _TEXTBOOK if method == "textbook" else {},
        {name: value for name, value in inherited.items() if name not in dropped},
        flags,
        blueprint.model_dump(exclude={"encoding"}),
    )
    values |= {name: None for name in _MAY_BE_NONE if values.get(name) == "none"}
    settings, count = TrainSettings.parse(values), jax.device_count()
    if settings.keep_every and not settings.save_interval:
        raise UserError("--keep-every needs checkpoints, but --save-interval 0 saves none.")
    if settings.size and not isinstance(agent, StructuredNetwork):
        raise UserError(f"--size is for the default network. {blueprint.agent} takes --agent-args.")
    if inherited and flags.get("size", inherited.get("size")) != inherited.get("size"):
        raise UserError(
            "A run keeps the size of its network. To go on with a larger one, begin a new run "
            "with --init-from, --size and another --save-path."
        )
    if settings.optimizer_args and not settings.optimizer:
        raise UserError("--optimizer-args need an --optimizer.")
    if settings.opponent and game_type(env).num_players == 1:
        raise UserError(f"{blueprint.game} has one player, so there is no side for --opponent.")
    if settings.sparring and not game_type(env).is_classic:
        raise UserError("--sparring is only for two players, without chance or scores.")
    if settings.max_legal_moves and not may_show_legal_moves(env):
        raise UserError("--max-legal-moves is not for a game that defines for_self_play.")
    if settings.method == "textbook" or game_type(env).is_scored:
        settings = settings.model_copy(update={"hindsight": 0})
    shared = ("num_games", "batch_size")
    even = {name: count * math.ceil(getattr(settings, name) / count) for name in shared}
    return settings.model_copy(update=even)


def _check_stored_functions(inherited: Mapping[str, Any], flags: Mapping[str, Any]) -> None:
    """Somebody else's run must not decide what is imported."""
    for setting in ("optimizer", "extra_losses"):
        if setting not in flags and inherited.get(setting):
            stored = getattr(TrainSettings.parse({setting: inherited[setting]}), setting)
            for name in jax.tree.leaves(stored):
                check_stored_name(name, flag(setting))


def size_of_the_network(given: TrainSettings, env: Enviroment, structure: Structure) -> float:
    """For a new run. A game that gives its network's arguments has chosen for itself."""
    if game_defaults(env).agent_args:
        return given.size or 1
    shape = shape_in(structure, env)
    return given.size or size_for(shape, given.minutes, _step_seconds(given, env))


def _step_seconds(given: TrainSettings, env: Enviroment) -> float:
    """Seconds per move of plain rules: measured in a timed run, else fixed so that runs repeat."""
    if not isinstance(env, HostedGame):
        return 0
    goes_by_the_clock = given.minutes and not given.num_iterations and jax.process_count() == 1
    return sum(env.host.costs.seconds.values()) if goes_by_the_clock else _USUAL_STEP_SECONDS


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, and a budget replaces the whole of an earlier one."""
    values: dict[str, Any] = {}
    for layer in layers:
        if "minutes" in layer or "num_iterations" in layer:
            values.update(minutes=None, num_iterations=None)
        values.update(layer)
    return values
