"""Replays some of self-play's latest games, which reach positions that random games never do.

They test the symmetries that the network relies on. And a checkpoint keeps them, with a digest of
what the rules did in each, so that resuming notices an edit that only good play meets.
"""

import numpy as np

from paxzero.backend.devices import to_host
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.checker.symmetry_checks import check_symmetries
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.game.networks import StructuredNetwork
from paxzero.game.plain.audit import actions_of
from paxzero.runs.reports import Listener, Note
from paxzero.study.fingerprint import digest_each_game, num_games_to_compare
from paxzero.study.playouts import GameRunner, Playouts
from paxzero.study.structure import Structure, Symmetry, parse_structure
from paxzero.study.symmetries import symmetries_that_hold
from paxzero.training.exploration import never_explore
from paxzero.training.state import Arrays
from paxzero.training.trainer import Trainer

_LINES, _DIGESTS = "recent_games/lines", "recent_games/digests"
_LONGEST_INTERVAL = 16  # iterations


class RecentGames:
    """All processes call it together, and get the same answers."""

    def __init__(
        self, settings: TrainSettings, trainer: Trainer, saved: Arrays, report: Listener
    ) -> None:
        """`saved` are the arrays of the checkpoint that the run resumes from, if any."""
        self._settings, self._trainer, self._report = settings, trainer, report
        self.arrays = {name: saved[name] for name in (_LINES, _DIGESTS) if name in saved}

    def replay_if_due(self, iteration: int, is_last: bool) -> None:
        """Often at first, when play changes fast: after iterations 1, 2, 4, 8, 16, 32, 48..."""
        if not (is_last or iteration.bit_count() == 1 or iteration % _LONGEST_INTERVAL == 0):
            return
        env = self._trainer.env
        runner = GameRunner(env)
        lines = self._latest_lines()[: min(num_games_to_compare(env, runner), runner.num_games)]
        games = runner.replay(lines)
        self.arrays = {_LINES: lines, _DIGESTS: digest_each_game(games, len(lines))}
        self._test_symmetries(runner, games)

    def _latest_lines(self) -> np.ndarray:
        """int[G, T]: different games, first those that were played as well as the agent can."""
        current, previous = to_host(self._trainer.state.games.lines)
        lines = np.where(previous[:, :1] >= 0, previous, current)
        lines = lines[np.argsort(~never_explore(len(lines)), kind="stable")]
        lines = lines[np.sort(np.unique(lines, axis=0, return_index=True)[1])]
        return lines[:, : 1 + np.flatnonzero((lines >= 0).any(0)).max(initial=0)]

    def _test_symmetries(self, runner: GameRunner, games: Playouts) -> None:
        env, agent = self._trainer.env, self._trainer.agent
        if not isinstance(agent, StructuredNetwork):
            if not self._settings.skip_check and (fault := _declared_fault(env, runner, games)):
                raise UserError(
                    f"Self-play has met a game in which {type(env).__name__}.symmetries is wrong. "
                    f"{fault}\nCorrect or remove that method, and run the command again."
                )
            return
        structure = parse_structure(agent.structure_json)
        kept, fault = structure.symmetries, ""
        if len(kept) > 1 and not has_hook(env, "symmetries"):
            kept = symmetries_that_hold(structure, runner, games)
        elif len(kept) != 1 and (fault := _declared_fault(env, runner, games)):
            kept = [_identity(structure)]
        if kept != structure.symmetries:
            note = (
                "A symmetry that held in random games fails in a game of self-play. Training goes "
                f"on with {len(kept)} symmetric form{'s' * (len(kept) > 1)} of a position. {fault}"
            )
            self._report(Note(note.rstrip()))
            self._trainer.change_structure(structure.model_copy(update={"symmetries": kept}))


def game_that_has_changed(env: Enviroment, saved: Arrays) -> list[int] | None:
    """The moves of a checkpoint's recent game that goes otherwise by the rules of `env`, if any."""
    lines, digests = saved.get(_LINES), saved.get(_DIGESTS)
    if lines is None or digests is None or lines.ndim != 2:
        return None
    runner = GameRunner(env)
    lines = lines[: runner.num_games].astype(int)
    now = digest_each_game(runner.replay(lines), len(lines))
    changed = (line for line, a, b in zip(lines, now, digests, strict=False) if (a != b).any())
    return next(map(actions_of, changed), None)


def _declared_fault(env: Enviroment, runner: GameRunner, games: Playouts) -> str:
    """What is wrong with the game's own `symmetries` in these games, if anything."""
    findings = check_symmetries(env, runner, games) if has_hook(env, "symmetries") else ()
    for finding in findings:
        if finding.severity == "failure":
            return f"{finding.detail}\nActions: {' '.join(map(str, finding.moves or ()))}"
    return ""


def _identity(structure: Structure) -> Symmetry:
    size = int(np.prod(structure.board.observation_shape))
    return Symmetry(entries=list(range(size)), actions=list(range(structure.num_actions)))
