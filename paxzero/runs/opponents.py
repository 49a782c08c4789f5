"""The network's other opponents: for --opponent, the --gate match and the logged scores."""

import functools

import jax
import numpy as np

from paxzero.arena import quick_match
from paxzero.backend import cluster
from paxzero.backend.devices import local_copy
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import PAST, TrainSettings
from paxzero.game.networks import StructuredNetwork
from paxzero.models.loading import build_model, trust_if_named
from paxzero.runs.reports import Metrics
from paxzero.storage import pickles
from paxzero.storage.model_files import read_model
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import Counters
from paxzero.storage.weights import load_weights
from paxzero.study.playouts import GameRunner
from paxzero.study.structure import WEIGHT_NAME
from paxzero.training.trainer import Trainer

_POOL_SIZE = 20


def first_opponent(settings: TrainSettings, agent: pax.Module) -> pax.Module | None:
    """What --opponent names. A pool holds only the agent itself at first."""
    if settings.opponent in (None, PAST):
        return agent if settings.opponent else None
    stored = read_model(settings.opponent)
    model = build_model(stored, trust_if_named(settings.game, settings.agent, stored.record))
    if not model.blueprint.is_same_game(settings):
        raise UserError(
            f"The --opponent {model.source} plays {model.blueprint.describe_game()}, which is not "
            "this run's game with this run's arguments."
        )
    return model.agent


class Opponents:
    """All processes call it together."""

    def __init__(self, settings: TrainSettings, trainer: Trainer, folder: RunFolder) -> None:
        self._settings, self._trainer, self._folder = settings, trainer, folder

    def choose(self, iteration: int) -> None:
        """Draw the next iteration's opponent from the pool, if there is one."""
        if self._settings.opponent == PAST:
            generator = np.random.default_rng([self._settings.seed, iteration, 1])
            pool = self._folder.iterations()[-_POOL_SIZE:]
            drawn = self._load(generator.choice(pool)) if pool else None
            self._trainer.face(self._trainer.agent if drawn is None else drawn)

    def evaluate(
        self, metrics: Metrics, counters: Counters, last: bool, key: np.ndarray
    ) -> Metrics:
        """Add the scores that are due, and let the weights through the gate if they pass."""
        trainer, iteration = self._trainer, metrics.iteration
        interval = self._settings.eval_interval
        if self._settings.gate:
            score = cluster.from_leader(self._score(trainer.state.best, key))
            if score >= self._settings.gate:
                trainer.promote()
                counters.best_iteration = iteration
            metrics = metrics._replace(score_vs_best=score, best_iteration=counters.best_iteration)
        if not interval or not (last or iteration == 1 or iteration % interval == 0):
            return metrics
        metrics = metrics._replace(score_vs_random=self._score(None, key))
        halfway = max((n for n in self._folder.iterations() if n <= iteration // 2), default=0)
        if (earlier := self._load(halfway)) is None:
            return metrics
        score = self._score(earlier, ~key)
        return metrics._replace(score_vs_earlier=score, earlier_iteration=halfway)

    def _score(self, opponent: pax.Module | None, key: np.ndarray) -> float:
        """The agent's share of the points against `opponent`, or against random moves."""
        agent = local_copy(self._trainer.agent)
        num_pairs = quick_match.pairs_for(self._settings.num_games)
        if opponent is None:
            other, plan = agent, quick_match.against_random_moves(key, num_pairs)
        else:
            other = local_copy(self._trainer.devices.place(opponent))
            plan = quick_match.against_a_network(self._runner, key, num_pairs)
        return float(np.asarray(self._trainer.programs.match.result()(agent, other, plan)).mean())

    @functools.cached_property
    def _runner(self) -> GameRunner:
        return GameRunner(self._trainer.env)

    def _load(self, iteration: int) -> pax.Module | None:
        path, agent = self._folder.weights_path(iteration), jax.device_get(self._trainer.agent)
        # It takes the present structure, which may have lost a symmetry since.
        structure = {WEIGHT_NAME: agent.structure} if isinstance(agent, StructuredNetwork) else {}
        try:
            return load_weights(agent, {**pickles.read(path)[0], **structure}, path)
        except UserError:
            return None  # a run need not hold all its earlier iterations
