"""Grows the default sizes, which suit one CPU, to fill the devices of a run."""

import math

import jax

from paxzero.base.game import Enviroment
from paxzero.base.settings import TrainSettings

REPLAY_BYTES = 128 * 2**20  # every checkpoint writes the buffer whole
_MOST_REPLAY_BYTES = 2**30  # on GPUs, if whole games need that much
# Each of a GPU's operations takes microseconds however small it is, so thousands of games cost
# little more than hundreds. Plain rules gain less, since the host's cores play them.
_GAMES_ON_A_GPU, _PLAIN_GAMES_ON_A_GPU = 32, 8
_BATCH_ON_A_GPU = 8
_TIMED_ITERATION_ON_A_GPU = 8  # or the run would spend much of its time on saving
# A move learns how its game ends only if it is still in the buffer then.
_GAME_LENGTHS_KEPT, _ROUNDS_KEPT = 1.25, 8


def sizes_for_the_devices(
    settings: TrainSettings,
    env: Enviroment,
    game_length: float,
    position_bytes: int,
    is_timed: bool,
) -> dict[str, int]:
    """Each device gets as much work as one alone would, but the buffer grows only so far."""
    count, factor, sizes = jax.device_count(), 1, {}
    most_positions = max(REPLAY_BYTES // position_bytes, settings.replay_size)
    if jax.default_backend() != "cpu":
        wanted = max(_GAME_LENGTHS_KEPT * game_length, _ROUNDS_KEPT * settings.moves_per_round)
        rows = min(math.ceil(wanted), settings.replay_size // settings.num_games)
        needed = count * settings.num_games * rows
        factor = _PLAIN_GAMES_ON_A_GPU if env.RULES_RUN_ON_THE_HOST else _GAMES_ON_A_GPU
        while factor > 1 and factor * needed * position_bytes > _MOST_REPLAY_BYTES:
            factor //= 2
        affordable = _MOST_REPLAY_BYTES // position_bytes
        most_positions = max(most_positions, min(factor * needed, affordable))
        if is_timed and not env.RULES_RUN_ON_THE_HOST:
            sizes["rounds_per_iteration"] = (
                _TIMED_ITERATION_ON_A_GPU * settings.rounds_per_iteration
            )
    return sizes | {
        "num_games": count * factor * settings.num_games,
        "batch_size": count * min(factor, _BATCH_ON_A_GPU) * settings.batch_size,
        "replay_size": min(count * factor * settings.replay_size, most_positions),
    }
