"""How many of self-play's evaluations are repeats: the most that reusing them could save."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import paxzero

# isort: split
import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.positions import Positions, observe, predict, seats
from paxzero.storage.run_folder import RunFolder
from paxzero.training.self_play import new_games, play_round
from side_by_side import show

Call = list[int | None]  # a hash of each game's position, or None where it is over
_MOVES_TO_WARM_UP = 96  # so that the games are at all stages


def calls_in_a_round(run: Path) -> list[list[Call]]:
    """For each move of a round, its search's calls of the run's newest network."""
    model, record = paxzero.open_model(run), RunFolder(run).read_record()
    assert record
    settings, calls = TrainSettings.parse(record.settings), list[Call]()

    def note(*arrays: Any) -> None:
        rows = zip(*map(np.asarray, arrays), strict=True)
        calls.append([hash((seen.tobytes(), seat)) if goes else None for seen, seat, goes in rows])

    def noting(agent: Any, positions: Positions, legal: jax.Array) -> Any:
        jax.debug.callback(note, observe(positions), seats(positions), legal.any(-1), ordered=True)
        return predict(agent, positions, legal)

    play = jit(partial(play_round, settings, model.env))
    games = new_games(model.env, settings.num_games, with_forks=settings.branching > 0)
    with mock.patch("paxzero.search.moves.predict", noting):
        for number in range(_MOVES_TO_WARM_UP // settings.moves_per_round + 1):
            calls.clear()
            key = np.array([0, number], np.uint32)
            games = jax.block_until_ready(play(model.agent, games, key)[0])
            jax.effects_barrier()
    size = len(calls) // settings.moves_per_round
    return [calls[first : first + size] for first in range(0, len(calls), size)]


def shares(searches: list[list[Call]]) -> dict[str, float]:
    """Percentages, each without those before it. The first search only fills the memory."""
    counts: Counter[str] = Counter(over=0, same_search=0, last_search=0, same_round=0, new=0)
    last: list[set[int]] = []
    in_round: set[int] = set()
    for search in searches:
        this: list[set[int]] = [set() for _ in search[0]]
        for game, position in (pair for call in search for pair in enumerate(call)):
            if position is None:
                counts["over"] += bool(last)
                continue
            if last:
                seen = {
                    "same_search": this[game],
                    "last_search": last[game],
                    "same_round": in_round,
                }
                counts[next((name for name in seen if position in seen[name]), "new")] += 1
            this[game].add(position)
            in_round.add(position)
        last = this
    return {name: round(100 * count / counts.total(), 1) for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="run folders")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    show([{"run": str(run), **shares(calls_in_a_round(run))} for run in options.runs], options.json)


if __name__ == "__main__":
    main()
