"""Quoridor, with 81 actions for the pawn's cell and 128 for walls, as the mover sees them."""

from typing import Any

import numpy as np

from examples.natural.quoridor import Quoridor
from games.env import PlainGame


class NumberedQuoridor(PlainGame):
    def __init__(self) -> None:
        self.take_up(Quoridor())

    def take_up(self, game: Any) -> None:
        self.game = game
        self.move: Any = None

    def seen(self, row: int, column: int, last: int) -> tuple[int, int]:
        return (last - row, last - column) if self.game.player else (row, column)

    def num_actions(self) -> int:
        return 81 + 128 + 1

    def max_num_steps(self) -> int:
        return 300

    def number(self, move: Any) -> int:
        if move[0] == "pass":
            return 209
        row, column = self.seen(move[1], move[2], 8 if move[0] == "move" else 7)
        return (
            9 * row + column if move[0] == "move" else 81 + 64 * (move[3] == "v") + 8 * row + column
        )

    def legal_actions(self) -> list[int]:
        return list(map(self.number, self.game.legal_moves()))

    def play(self, action: int) -> None:
        is_vertical, place = divmod(action - 81, 64)
        move: Any = ("wall", *self.seen(*divmod(place, 8), 7), "hv"[is_vertical % 2])
        if action < 81:
            move = ("move", *self.seen(*divmod(action, 9), 8))
        self.move = ("pass",) if action == 209 else move
        self.game.play(self.move)

    def current_player(self) -> int:
        return self.game.player

    def result(self) -> tuple[int, int] | None:
        return self.game.result()

    def observation(self) -> np.ndarray:
        game, planes = self.game, np.zeros((9, 9, 6), np.float32)
        for plane, player in enumerate((game.player, 1 - game.player)):
            row, column = game.pawns[player]
            planes[(*self.seen(row, column, 8), plane)] = 1
            planes[..., 4 + plane] = game.walls_left[player] / 10
        for row, column, kind in game.walls:
            planes[(*self.seen(row, column, 7), 2 + (kind == "v"))] = 1
        return planes
