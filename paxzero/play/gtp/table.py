"""A game as GTP sees it: either colour may move at any time, and it never ends."""

from collections.abc import Sequence

import jax
import numpy as np

from paxzero.base.errors import UserError, check_range
from paxzero.game.compiled_game import Enviroment
from paxzero.notation.history import Move, moves_of
from paxzero.notation.referee import Board
from paxzero.notation.standard_rules import standard_rules
from paxzero.notation.written_moves import WrittenPosition
from paxzero.play.game_in_progress import GameInProgress

_MOST_MOVES = 2000


class Table:
    """Keeps `game` in line with the stones that were set up and the moves since."""

    def __init__(self, game: GameInProgress) -> None:
        self.game, self.komi = game, standard_rules(game.model.env).komi or 0.0
        self.fixed: list[Move] = []  # handicap and set-up stones, which undo leaves alone
        self.moves: list[Move] = []
        self.replay()

    def set_up(
        self, fixed: Sequence[Move], moves: Sequence[Move], komi: float | None = None
    ) -> None:
        """Replace the game. If a move is illegal, nothing has changed."""
        check_range("komi", komi or 0, -1000, 1000)
        before = self.fixed, self.moves, self.komi
        self.fixed, self.moves = list(fixed), list(moves)
        self.komi = self.komi if komi is None else komi
        try:
            self.replay()
        except UserError:
            self.fixed, self.moves, self.komi = before
            self.replay()
            raise

    def play(self, move: Move) -> None:
        """Raises UserError if it is illegal."""
        if len(self.moves) >= _MOST_MOVES:
            raise UserError(f"the game is longer than the limit of {_MOST_MOVES} moves")
        if not self.with_turn(move.player).legal[move.action]:
            self.replay()
            raise UserError("illegal move")
        self.game.play(move.action)
        self.moves.append(move)

    def with_turn(self, player: int) -> Board:
        """The board with that player to move. `replay` brings back a pass that this forgets."""
        game = self.game
        if game.board.num_moves + 1 >= game.model.env.max_num_steps():
            self.forget_the_past()
        if game.board.player == player and game.is_over():
            game.hand_over()
        if game.board.player != player:
            game.hand_over()
        return game.board

    def replay(self) -> None:
        """From the empty board."""
        model = self.game.model
        # As an array, the komi is an input of the compiled programs and not a part of them.
        env = model.env.replace(komi=np.array(self.komi, np.float32))
        self.game.set_up(WrittenPosition([], "the game"), model._replace(env=env))
        for number, move in enumerate(self.fixed + self.moves, start=1):
            if not self.with_turn(move.player).legal[move.action]:
                raise UserError(f"move {number} is illegal")
            self.game.play(move.action)

    def forget_the_past(self) -> None:
        """The rules allow only so many moves. Set up the stones anew, but replay a possible ko."""
        game = self.game
        before, last_move = moves_of(game.history)[-1]
        stones = stones_of(before)
        game.go_back(1)
        moves = [Move(int(stones[point] < 0), point) for point in np.flatnonzero(stones).tolist()]
        for move in (*moves, last_move):
            if game.board.player != move.player:
                game.hand_over()
            game.play(move.action)


def stones_of(board: Board) -> np.ndarray:
    """[points]: 1 for Black's, and -1 for White's."""
    return np.asarray(_observe(board.env))[..., 0].reshape(-1)


@jax.jit
def _observe(env: Enviroment) -> jax.Array:
    return env.observation()
