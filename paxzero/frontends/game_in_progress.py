"""One game between a person and a model: its history, undo and analysis."""

from paxzero.evaluation.analysis import Analysis, Analyst
from paxzero.evaluation.referee import Board
from paxzero.storage.models import Model


class GameInProgress:
    """`human` is 0 if the person began, else 1."""

    def __init__(self, model: Model, num_simulations: int, human: int) -> None:
        self.human = human
        self._analyst = Analyst(model, num_simulations)
        self._history = [self._analyst.referee.start]

    @property
    def board(self) -> Board:
        return self._history[-1]

    def is_over(self) -> bool:
        return not self.board.legal.any()

    def human_reward(self) -> float:
        """The person's rewards so far, less the model's."""
        return self.board.reward * (-1) ** self.human

    def analyze(self) -> Analysis:
        """The model's opinion of the present position."""
        return next(self._analyst.analyze([self.board]))

    def play(self, action: int) -> None:
        """Make a legal move for whoever is to move."""
        self._history += self._analyst.referee.play([self.board], [action])

    def undo(self) -> bool:
        """Take back the person's last move and all that followed. False if there is none."""
        turns = [i for i, board in enumerate(self._history[:-1]) if board.player == self.human]
        if turns:
            del self._history[turns[-1] + 1 :]
        return bool(turns)
