"""Grows the default sizes, which suit one CPU, to fill the devices of a run."""

import math
from collections.abc import Mapping
from typing import Any

import jax

from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.runs.opponents import PAST

REPLAY_BYTES = 128 * 2**20  # every checkpoint writes the buffer whole
_MOST_REPLAY_BYTES = 2**30  # on GPUs, if whole games need that much
# Each of a GPU's operations takes microseconds however small it is, so thousands of games cost
# little more than hundreds. Plain rules gain less, since the host's cores play them.
_GAMES_FACTOR, _PLAIN_GAMES_FACTOR = 32, 8
_BATCH_FACTOR = 8
_ROUNDS_FACTOR = 8  # or a GPU would spend much of its time on saving
# A move learns how its game ends only if it is still in the buffer then.
_GAME_LENGTHS_KEPT, _ROUNDS_KEPT = 1.25, 8


def sizes_for_the_devices(
    defaults: TrainSettings,
    flags: Mapping[str, Any],
    env: Enviroment,
    game_length: float,
    position_bytes: int,
) -> dict[str, int]:
    """Each CPU gets the `defaults`, and each GPU a multiple. The buffer grows only so far."""
    count, factor = jax.device_count(), 1
    most_positions = max(REPLAY_BYTES // position_bytes, defaults.replay_size)
    rounds = defaults.rounds_per_iteration
    if jax.default_backend() != "cpu":
        chosen = defaults.model_copy(update=flags)
        moves_kept = _moves_to_keep(defaults, chosen.moves_per_round, game_length)
        room = flags.get("replay_size", _MOST_REPLAY_BYTES // position_bytes)  # in positions
        factor = _PLAIN_GAMES_FACTOR if env.RULES_RUN_ON_THE_HOST else _GAMES_FACTOR
        while factor > 1 and count * factor * defaults.num_games * moves_kept > room:
            factor //= 2
        num_games = flags.get("num_games", count * factor * defaults.num_games)
        factor = min(factor, max(num_games // (count * defaults.num_games), 1))
        most_positions = max(most_positions, min(num_games * moves_kept, room))
        if _iterations_only_save(chosen, flags) and not env.RULES_RUN_ON_THE_HOST:
            rounds *= _ROUNDS_FACTOR
    return {
        "num_games": count * factor * defaults.num_games,
        "batch_size": count * min(factor, _BATCH_FACTOR) * defaults.batch_size,
        "replay_size": min(count * factor * defaults.replay_size, most_positions),
        "rounds_per_iteration": rounds,
    }


def _moves_to_keep(defaults: TrainSettings, moves_per_round: int, game_length: float) -> int:
    """How many moves of each game in progress the buffer should hold. No more than on a CPU."""
    wanted = max(_GAME_LENGTHS_KEPT * game_length, _ROUNDS_KEPT * moves_per_round)
    return min(math.ceil(wanted), defaults.replay_size // defaults.num_games)


def _iterations_only_save(chosen: TrainSettings, flags: Mapping[str, Any]) -> bool:
    """Does an iteration's length decide only how often the run saves?

    It may also be the budget, or decide how often self-play's networks change.
    """
    counts_them = flags.get("num_iterations") or chosen.gate or chosen.opponent == PAST
    return "minutes" in flags and not counts_them
