"""One game against a model, with its history, undo and analysis. Every front end uses it."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paxzero.analysis.searcher import Searcher, SearchLimit, SearchReport
from paxzero.boards import position_files
from paxzero.boards.hand_over import hand_over
from paxzero.boards.history import Ending
from paxzero.boards.notation import WrittenPosition, history_of, write_moves
from paxzero.boards.referee import Board
from paxzero.play.levels import DEFAULT_LEVEL, LEVELS, Level
from paxzero.play.review import Review, outlook, review_game
from paxzero.storage.models import Model

_SECONDS_TO_CATCH_UP = 3  # for all the positions that nobody has thought about yet
_SLIP_SHARPNESS = 0.15  # a slip is drawn from the network's policy raised to this power


class Reply(NamedTuple):
    """The model's move, and what it thought first. A slip is not the move that it found best."""

    action: int
    report: SearchReport


class GameInProgress:
    """`human` is 0 if the person began, else 1."""

    def __init__(
        self, searcher: Searcher, level: Level, human: int, seed: int | None = None
    ) -> None:
        self.searcher, self.level, self.human = searcher, level, human
        self.encoding: str | None = None  # of the SGF files to load, if the user has named it
        self.history = [searcher.referee.start]
        self._reports: dict[int, SearchReport] = {}  # by index in the history
        self._hurried: set[int] = set()  # those of them that had only a share of the time
        self._generator = np.random.default_rng(seed)

    @property
    def model(self) -> Model:
        return self.searcher.model

    @property
    def board(self) -> Board:
        return self.history[-1]

    def is_over(self) -> bool:
        return not self.board.legal.any()

    def moves(self) -> list[str]:
        """Those so far, in the game's notation."""
        return write_moves(self.history)

    def play(self, action: int) -> None:
        """Make a legal move for whoever is to move."""
        self.history += self.searcher.referee.play([self.board], [action])

    def hand_over(self) -> None:
        """Give the turn to the other player without a move, in a game that allows it."""
        self.history.append(hand_over(self.board))

    def go_back(self, length: int) -> None:
        """Keep only so many boards of the history."""
        del self.history[length:]
        self._reports = {i: report for i, report in self._reports.items() if i < length}

    def undo(self) -> bool:
        """Take back the person's last move and all that followed. False if there is none."""
        turns = [
            i
            for i, board in enumerate(self.history[:-1])
            if board.player == self.human and self.history[i + 1].last_action is not None
        ]
        if turns:
            self.go_back(turns[-1] + 1)
        return bool(turns)

    def set_up(self, position: WrittenPosition, model: Model | None = None) -> None:
        """Replace the game, and perhaps the model. If that fails, nothing has changed."""
        searcher = self.searcher
        if model is not None and model is not self.model:
            searcher = Searcher(model, searcher.most_simulations)
        self.history = history_of(searcher.referee, position)
        self.searcher, self._reports = searcher, {}

    def load(self, path: Path) -> None:
        """Go on with the game in a JSON or SGF file."""
        model, position = position_files.read_game(path, self.model, self.encoding)
        self.set_up(position, model)

    def save(self, path: Path, force: bool) -> None:
        """As JSON or SGF, by the name's ending."""
        names = ("human", "paxzero") if self.human == 0 else ("paxzero", "human")
        ending = Ending(names)
        position_files.write_game(path, self.model.blueprint, self.history, ending, force)

    def analyze(self) -> SearchReport:
        """The model's best opinion of the present position, also if it plays at a low level."""
        index = len(self.history) - 1
        if index not in self._reports or index in self._hurried:
            self._hurried.discard(index)
            self._reports[index] = self.searcher.search(self.board, self._limit_for_advice())
        return self._reports[index]

    def choose(self, seconds: float = math.inf) -> Reply:
        """The model's move at its level, in at most `seconds`. It is not played yet."""
        limit = SearchLimit(self.level.num_simulations, min(self.level.seconds, seconds))
        is_its_best = limit == self._limit_for_advice()
        report = self.analyze() if is_its_best else self.searcher.search(self.board, limit)
        assert report.analysis.action is not None
        if self._generator.random() >= self.level.slips:
            return Reply(report.analysis.action, report)
        policy = np.nan_to_num(self.searcher.search(self.board, SearchLimit(0)).analysis.policy)
        weights = self.board.legal * (policy + 1e-9) ** _SLIP_SHARPNESS
        return Reply(int(self._generator.choice(len(weights), p=weights / weights.sum())), report)

    def win_chances(self) -> list[float]:
        """For each board so far, the chance of the player who began. A draw counts half."""
        pairs = zip(self.history, self._all_reports(), strict=True)
        return [outlook(board, report.analysis, 0) for board, report in pairs]

    def review(self) -> Review:
        """The mistakes so far, and the move that lost the game."""
        return review_game(self.history, [report.analysis for report in self._all_reports()])

    def _all_reports(self) -> list[SearchReport]:
        missing = [i for i in range(len(self.history)) if i not in self._reports]
        simulations, seconds = self._limit_for_advice()
        for index in missing:
            limit = SearchLimit(simulations, min(seconds, _SECONDS_TO_CATCH_UP / len(missing)))
            self._reports[index] = self.searcher.search(self.history[index], limit)
            if limit.seconds < seconds:
                self._hurried.add(index)
        return [self._reports[i] for i in range(len(self.history))]

    def _limit_for_advice(self) -> SearchLimit:
        names = list(LEVELS)
        is_held_back = self.level in map(LEVELS.get, names[: names.index(DEFAULT_LEVEL)])
        return SearchLimit(*(LEVELS[DEFAULT_LEVEL] if is_held_back else self.level)[:2])
