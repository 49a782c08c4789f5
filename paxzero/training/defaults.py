"""Chooses the settings that the user left open."""

import math
from collections.abc import Mapping
from typing import Any

from paxzero.base.blueprint import Blueprint, game_defaults
from paxzero.base.game import Enviroment
from paxzero.base.settings import TrainSettings
from paxzero.training.replay import position_bytes

# By a bound on the number of different games, in bits. A small game can afford to be
# explored almost at random, which reaches the positions that good play never would.
_SMALL_GAME = {
    "num_iterations": 15,
    "num_games": 256,
    "moves_per_round": 8,
    "rounds_per_iteration": 8,
    "replay_size": 16384,
    "batch_size": 512,
    "num_simulations": 12,
    "num_considered_actions": 12,
    "opening_exploration": 0.9,
    "exploration": 0.5,
    "exploration_sharpness": 0,
}
_TINY_GAME = {
    **_SMALL_GAME,
    "num_iterations": 6,
    "num_games": 64,
    "rounds_per_iteration": 4,
    "replay_size": 2048,
    "batch_size": 256,
}
_LARGE_GAME = {
    "num_iterations": 30,
    "num_games": 128,
    "num_simulations": 16,
    "num_considered_actions": 8,
    "rounds_per_iteration": 4,
    "replay_size": 32768,
    "batch_size": 512,
}
_SETTINGS_BY_BITS: list[tuple[float, Mapping[str, Any]]] = [
    (12, _TINY_GAME),
    (48, _SMALL_GAME),
    (400, {"num_iterations": 30}),
    (math.inf, _LARGE_GAME),
]
_REPLAY_BYTES = 128 * 2**20  # every checkpoint writes the buffer whole
_TEXTBOOK = {
    "num_simulations": 48,
    "td_lambda": 1,
    "opening_exploration": 1,
    "exploration": 0,
    "exploration_sharpness": 1,
}


def resolve_settings(
    given: TrainSettings, inherited: Mapping[str, Any], blueprint: Blueprint, env: Enviroment
) -> TrainSettings:
    """What is `given`, then the resumed run's settings, the game's own, and those for its size."""
    bits = env.max_num_steps() * math.log2(env.num_actions())
    values = dict(next(settings for limit, settings in _SETTINGS_BY_BITS if bits <= limit))
    fitting = _REPLAY_BYTES // position_bytes(env)
    values["replay_size"] = min(TrainSettings(**values).replay_size, fitting)
    own = game_defaults(env)
    flags = given.model_dump(exclude_unset=True, exclude_none=True)
    method_before = inherited.get("method", own.method)
    method = flags.get("method", method_before)
    # Paths belong to one command, and one method's settings do not suit the other.
    dropped = {"save_path", "resume_from", *(_TEXTBOOK if method != method_before else ())}
    for layer in (
        own.model_dump(exclude_unset=True),
        _TEXTBOOK if method == "textbook" else {},
        {name: value for name, value in inherited.items() if name not in dropped},
        flags,
        blueprint.model_dump(),
    ):
        if "minutes" in layer or "num_iterations" in layer:
            values.update(minutes=None, num_iterations=None)
        values.update(layer)
    return TrainSettings.parse(values)
