"""A run with --records: it learns from them between its rounds of self-play, ever less often.

Records show good moves, and self-play what follows from bad ones. Learned one after the other, the
records would soon be forgotten.
"""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np

from paxzero.backend.devices import local_copy
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.notation.records import Recorded, describe_skipped, read_records
from paxzero.runs.reports import Listener, Note
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.state_file import Counters
from paxzero.training import cell_targets, learner
from paxzero.training.imitation import GAMES_AT_ONCE, Lessons, Teacher, lessons_from
from paxzero.training.trainer import Trainer

_MOST_BYTES = 2**30  # of positions. Further games are left out.
_PASSES = 6  # that a long run makes through the records in all
_REUSE = 1.5  # how often a position is learned from in one pass
_STEPS_FOR_EACH_OF_SELF_PLAY = 2  # at first
_HEAD_START = 8  # rounds of self-play, whose steps on the records come with the first


def read_lessons(
    settings: TrainSettings, env: Enviroment, agent: pax.Module, report: Listener
) -> Lessons:
    """Reports the games that were skipped. Raises UserError if none is left."""
    path, num_cells = str(settings.records), cell_targets.num_cells(env, agent)
    game = GameBlueprint(game=str(settings.game), game_args=settings.game_args)
    entries = _games_or_refusal(Path(path).expanduser(), game, env)
    problems, parts, num_games, size = list[UserError](), list[Lessons](), 0, 0
    while batch := list(itertools.islice(entries, GAMES_AT_ONCE)):
        if size > _MOST_BYTES:
            report(
                Note("The records take over 1 GiB as positions, so the later ones are left out.")
            )
            break
        problems += (entry for entry in batch if isinstance(entry, UserError))
        if games := [e for e in batch if isinstance(e, Recorded) and e.has_moves]:
            parts.append(lessons_from(games, agent, num_cells))
            num_games += len(games)
            size += sum(leaf.nbytes for leaf in jax.tree.leaves(parts[-1]))
    skipped = describe_skipped(problems)
    if not parts:
        raise UserError(f"--records {path} holds no game that can be played. {skipped}")
    lessons = jax.tree.map(lambda *leaves: np.concatenate(leaves), *parts)
    summary = f"Learning from {num_games:,} recorded games, with {len(lessons.action):,} moves."
    report(Note(f"{summary} {skipped}".strip()))
    return lessons


def _games_or_refusal(
    path: Path, game: GameBlueprint, env: Enviroment
) -> Iterator[Recorded | UserError]:
    try:
        yield from read_records(path, game, env, "arrays")
    except UserError as error:
        yield error


class Imitation:
    """Takes a run's learning steps on the records."""

    def __init__(self, settings: TrainSettings, trainer: Trainer, lessons: Lessons) -> None:
        self._settings, self._trainer = settings, trainer
        self._teacher = Teacher(settings, trainer.env, lessons)
        self._most_rounds = _PASSES * len(lessons.action) / trainer.positions_per_round
        # So that it is compiled while self-play is
        self._teacher.draw_round(local_copy(trainer.agent), np.random.default_rng(0))

    def learn(self, counters: Counters, generator: np.random.Generator, progress: float) -> None:
        """Take and count the steps that go with the next round of self-play."""
        settings, trainer = self._settings, self._trainer
        played = counters.num_positions // trainer.positions_per_round
        num_steps = math.ceil(_REUSE * trainer.positions_per_round / settings.batch_size)
        for _ in range(self._rounds_due(played + 1) - self._rounds_due(played)):
            buffer = trainer.buffer_of(
                self._teacher.draw_round(local_copy(trainer.agent), generator)
            )
            steps = range(counters.num_steps, counters.num_steps + num_steps)
            rates = [learner.learning_rate(settings, step, progress) for step in steps]
            trainer.learn(generator, rates, counters.num_steps, buffer)
            counters.num_steps += num_steps

    def _rounds_due(self, rounds_of_self_play: int) -> int:
        """In all. Their pace is in proportion to how many are left."""
        pace = _STEPS_FOR_EACH_OF_SELF_PLAY * self._settings.sample_reuse / _REUSE
        rounds = rounds_of_self_play and rounds_of_self_play + _HEAD_START
        share = 1 - math.exp(-pace * rounds / self._most_rounds)
        return math.ceil(self._most_rounds * share)
