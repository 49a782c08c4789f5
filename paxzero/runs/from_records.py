"""The start of a run with --records: it learns from them before any self-play."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np

from paxzero.backend.devices import local_copy
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.notation.records import Recorded, describe_skipped, read_records
from paxzero.runs.loop import learn_for_a_round
from paxzero.runs.reports import Listener, Note, ShouldStop
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.state_file import Counters
from paxzero.training.imitation import Lessons, as_round, lessons_from
from paxzero.training.trainer import Trainer

_MOST_BYTES = 2**30  # of positions. Further games are left out.
_PASSES = 2


def read_lessons(settings: TrainSettings, env: Enviroment, report: Listener) -> Lessons:
    """Reports the games that were skipped. Raises UserError if none is left."""
    path = str(settings.records)
    game = GameBlueprint(game=str(settings.game), game_args=settings.game_args)
    problems, lessons, size = list[UserError](), list[Lessons](), 0
    for entry in _games_or_refusal(Path(path).expanduser(), game, env):
        if isinstance(entry, UserError):
            problems.append(entry)
        elif of_game := lessons_from(entry):
            lessons.append(of_game)
            size += sum(leaf.nbytes for leaf in jax.tree.leaves(of_game))
        if size > _MOST_BYTES:
            report(
                Note("The records take over 1 GiB as positions, so the later ones are left out.")
            )
            break
    skipped = describe_skipped(problems)
    if not lessons:
        raise UserError(f"--records {path} holds no game that can be played. {skipped}")
    joined = jax.tree.map(lambda *leaves: np.concatenate(leaves), *lessons)
    summary = (
        f"Learning first from {len(lessons):,} recorded games, with {len(joined.action):,} moves."
    )
    report(Note(f"{summary} {skipped}".strip()))
    return joined


def _games_or_refusal(
    path: Path, game: GameBlueprint, env: Enviroment
) -> Iterator[Recorded | UserError]:
    try:
        yield from read_records(path, game, env, "boards")
    except UserError as error:
        yield error


def learn_from(
    lessons: Lessons,
    settings: TrainSettings,
    trainer: Trainer,
    counters: Counters,
    should_stop: ShouldStop,
) -> None:
    """They pass through the replay buffer in a random order, where self-play then replaces them."""
    generator, size = np.random.default_rng([settings.seed, 0, 2]), trainer.positions_per_round
    order = np.concatenate([generator.permutation(len(lessons.action)) for _ in range(_PASSES)])
    rounds = np.resize(order, (math.ceil(len(order) / size), size))
    for rows in itertools.takewhile(lambda _: not should_stop(), rounds):
        chosen = jax.tree.map(lambda leaf, rows=rows: leaf[rows], lessons)
        trainer.store_moves(
            as_round(local_copy(trainer.agent), chosen, trainer.programs.shapes_of_a_round[0])
        )
        learn_for_a_round(settings, trainer, counters, generator, progress=0)
