"""English draughts, hop by hop. An action is a square and a direction, as the mover sees them."""

from typing import Any

import numpy as np

from examples.natural.draughts import QUIET_MOVES_TO_A_DRAW, Draughts
from games.env import PlainGame


class NumberedDraughts(PlainGame):
    def __init__(self) -> None:
        self.take_up(Draughts())

    def take_up(self, game: Any) -> None:
        self.game, self.move = game, None
        self.paths, self.num_hops = game.legal_moves(), 0  # those that fit the hops so far

    def seen(self, square: tuple[int, int]) -> tuple[int, int]:
        return (7 - square[0], 7 - square[1]) if self.game.turn.value else square

    def next_hop(self, path: Any) -> int:
        (row, column), (to_row, to_column) = map(self.seen, path[self.num_hops :][:2])
        return 4 * (4 * row + column // 2) + 2 * (to_row > row) + (to_column > column)

    def num_actions(self) -> int:
        return 128

    def max_num_steps(self) -> int:
        return 300

    def legal_actions(self) -> list[int]:
        return sorted(set(map(self.next_hop, self.paths)))

    def play(self, action: int) -> None:
        self.paths = [path for path in self.paths if self.next_hop(path) == action]
        self.num_hops, self.move = self.num_hops + 1, None
        if len(path := self.paths[0]) == self.num_hops + 1:
            self.game.play(path)
            self.take_up(self.game)
            self.move = path

    def current_player(self) -> int:
        return self.game.current_player()

    def result(self) -> tuple[int, int] | None:
        if not self.paths:
            return (1, -1) if self.current_player() else (-1, 1)
        return (0, 0) if self.game.quiet_moves >= QUIET_MOVES_TO_A_DRAW else None

    def observation(self) -> np.ndarray:
        planes = np.zeros((8, 8, 6), np.float32)
        for square, piece in self.game.pieces.items():
            planes[(*self.seen(square), 2 * (piece.color is not self.game.turn) + piece.king)] = 1
        for square in self.paths[0][: self.num_hops + 1] if self.num_hops else ():
            planes[(*self.seen(square), 4)] = 1
        planes[..., 5] = self.game.quiet_moves / QUIET_MOVES_TO_A_DRAW
        return planes
