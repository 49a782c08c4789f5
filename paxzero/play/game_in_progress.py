"""One game against a model, with its history, undo and analysis. Every front end uses it."""

import copy
import itertools
import math
import time
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from paxzero.analysis.analyst import Analysis
from paxzero.analysis.searcher import Searcher, SearchLimit, SearchReport
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.notation import position_files
from paxzero.notation.hand_over import hand_over
from paxzero.notation.history import Ending
from paxzero.notation.referee import Board
from paxzero.notation.replay import history_of
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import WrittenPosition, write_moves
from paxzero.play.levels import LEVELS, Level
from paxzero.play.review import Review, review_game

EVERYONE = -1  # in the place of the person's seat: people play every side
_SLIP_SHARPNESS = 0.15  # a slip is drawn from the network's policy raised to this power


class Reply(NamedTuple):
    """The model's move, and what it thought first. A slip is not the move that it found best."""

    action: int
    report: SearchReport


class GameInProgress:
    """`human` is the person's seat, from 0 for the one who begins. The model has all the others."""

    def __init__(
        self, searcher: Searcher, level: Level, human: int, seed: int | None = None
    ) -> None:
        self.searcher, self.level, self.human = searcher, level, human
        if not EVERYONE <= human < (count := len(searcher.referee.start.totals)):
            raise UserError(f"There is no seat {human + 1}: the game has {count}.")
        self.encoding: str | None = None  # of the SGF files to load, if the user has named it
        self.history = [searcher.referee.start]
        self._names: list[str] = []  # of the first moves
        self._reports: dict[int, tuple[Board, SearchReport]] = {}  # by index in the history
        is_asked_for = level not in LEVELS.values() and level.num_simulations < math.inf
        self._advice = SearchLimit(  # for hints and reviews
            level.num_simulations if is_asked_for else searcher.simulations_for_advice
        )
        self._generator = np.random.default_rng(seed)

    @property
    def model(self) -> Model:
        return self.searcher.model

    @property
    def board(self) -> Board:
        return self.history[-1]

    def is_over(self) -> bool:
        return self.board.is_over

    def is_human_s_turn(self) -> bool:
        return not self.is_over() and self._is_a_person_s_choice(self.board)

    def _is_a_person_s_choice(self, board: Board) -> bool:
        return not board.is_chance and self.human in (board.player, EVERYONE)

    def copy(self) -> Self:
        """The game as it stands. What either finds out about a board, the other knows too."""
        other = copy.copy(self)
        other.history, other._names = self.history.copy(), self._names.copy()
        return other

    def moves(self) -> list[str]:
        """Those so far, in the game's notation."""
        self._names += write_moves(self.history[len(self._names) :])
        return self._names.copy()

    def play(self, action: int) -> None:
        """Make a legal move for whoever is to move."""
        self.history += self.searcher.referee.play([self.board], [action])

    def roll(self) -> None:
        """Let chance move, for as long as it is its turn."""
        while self.board.is_chance:
            self.play(self.board.draw_outcome(self._generator))

    def hand_over(self) -> None:
        """Give the turn to the other player without a move, in a game that allows it."""
        self.history.append(hand_over(self.board))

    def go_back(self, length: int) -> None:
        """Keep only so many boards of the history."""
        del self.history[length:], self._names[length - 1 :]

    def undo(self) -> bool:
        """Take back the person's last move and all that followed. False if there is none."""
        if turns := self.human_s_turns():
            self.go_back(turns[-1] + 1)
        return bool(turns)

    def human_s_turns(self) -> list[int]:
        """The indexes of the boards on which the person has moved."""
        return [
            i
            for i, (board, after) in enumerate(itertools.pairwise(self.history))
            if self._is_a_person_s_choice(board) and after.last_action is not None
        ]

    def set_up(self, position: WrittenPosition, model: Model | None = None) -> None:
        """Replace the game, and perhaps the model. If that fails, nothing has changed."""
        searcher = self.searcher
        if model is not None and model is not self.model:
            searcher = Searcher(model, searcher.most_simulations)
        self.history = history_of(searcher.referee, position)
        self.searcher, self._names, self._reports = searcher, [], {}

    def load(self, path: Path) -> WrittenGame:
        """Go on with the game in a JSON or SGF file, and give what the file says."""
        model, game = position_files.read_game(path, self.model, self.encoding)
        self.set_up(game.position, model)
        return game

    def save(self, path: Path, force: bool) -> None:
        """As JSON or SGF, by the name's ending."""
        seats = range(len(self.board.totals))
        ending = Ending(tuple("human" if seat == self.human else "paxzero" for seat in seats))
        position_files.write_game(path, self.model.blueprint, self.history, ending, force)

    def analyze(self, index: int = -1) -> SearchReport:
        """The model's opinion of a board of the history, whatever level it plays at."""
        index %= len(self.history)
        if (report := self._known_report(index)) is None:
            report = self.searcher.search(self.history[index], self._advice)
            self._reports[index] = self.history[index], report
        return report

    def _known_report(self, index: int) -> SearchReport | None:
        board, report = self._reports.get(index, (None, None))
        return report if board is self.history[index] else None

    def choose(self, seconds: float = math.inf) -> Reply:
        """The model's move at its level, in at most `seconds`. It is not played yet."""
        limit = SearchLimit(self.level.num_simulations, min(self.level.seconds, seconds))
        report = (
            self.analyze() if limit == self._advice else self.searcher.search(self.board, limit)
        )
        assert report.analysis.action is not None
        if self._generator.random() >= self.level.slips:
            return Reply(report.analysis.action, report)
        policy = np.nan_to_num(self.searcher.search(self.board, SearchLimit(0)).analysis.policy)
        weights = self.board.legal[: len(policy)] * (policy + 1e-9) ** _SLIP_SHARPNESS
        return Reply(int(self._generator.choice(len(weights), p=weights / weights.sum())), report)

    def analyses(self, seconds: float = math.inf) -> list[Analysis | None]:
        """For each board, newest first as far as `seconds` allow. None stands for not yet."""
        deadline = time.monotonic() + seconds
        for index in reversed(range(len(self.history))):
            if time.monotonic() < deadline:
                self.analyze(index)
        reports = map(self._known_report, range(len(self.history)))
        return [report.analysis if report else None for report in reports]

    def review(self) -> Review:
        """The mistakes so far, and the move that lost the game."""
        return review_game(self.history, list(filter(None, self.analyses())))
