"""Onitama. An action is one of the mover's two cards, a square to leave and one to go to."""

from typing import Any

import numpy as np

from examples.natural.onitama import CARDS, Onitama
from games.env import PlainGame

NAMES = sorted(CARDS)


class _Dealt(Onitama):
    def __init__(self, cards: list[str]) -> None:
        self.cards = cards
        super().__init__()

    def chance(self, options: Any) -> Any:
        return self.cards.pop(0)


class NumberedOnitama(PlainGame):
    def __init__(self) -> None:
        self.take_up(None)

    def take_up(self, game: Any) -> None:
        self.game, self.move = game, None
        self.dealt: list[str] = []

    def seen(self, cell: int) -> int:
        return 24 - cell if self.current_player() else cell

    def num_actions(self) -> int:
        return 2 * 625 + 2

    def max_num_steps(self) -> int:
        return 200

    def chance_probabilities(self) -> list[float]:
        is_left = [self.game is None and name not in self.dealt for name in NAMES]
        return [each / max(sum(is_left), 1) for each in is_left]

    def legal_actions(self) -> list[int]:
        hand, actions = sorted(self.game.hands[self.game.turn]), []
        for card, *squares in self.game.legal_moves():
            cells, index = (
                [self.seen(5 * row + column) for row, column in squares],
                hand.index(card),
            )
            actions.append(625 * index + 25 * cells[0] + cells[1] if cells else 1250 + index)
        return actions

    def play(self, action: int) -> None:
        if self.game is None:
            self.dealt.append(NAMES[action])
            self.game = _Dealt(self.dealt) if len(self.dealt) == 5 else None
            return
        hand = sorted(self.game.hands[self.game.turn])
        squares = (divmod(self.seen(cell), 5) for cell in divmod(action % 625, 25))
        move: Any = (hand[action // 625], *squares) if action < 1250 else (hand[action - 1250],)
        self.game.play(move)
        self.move = move

    def current_player(self) -> int:
        return self.game.current_player() if self.game else 0

    def result(self) -> tuple[int, int] | None:
        return self.game and self.game.result()

    def observation(self) -> np.ndarray:
        """Four planes of pieces, and each card's steps drawn round the middle of a plane."""
        game, planes, cards = self.game, np.zeros((25, 9), np.float32), self.dealt
        if game:
            other = "blue" if game.turn == "red" else "red"
            cards = [*sorted(game.hands[game.turn]), *sorted(game.hands[other]), game.spare]
            for cell, piece in enumerate(piece for row in game.board for piece in row):
                if piece:
                    planes[
                        self.seen(cell), 2 * (piece.side == other) + (piece.rank == "master")
                    ] = 1
        for plane, card in enumerate(cards, 4):
            for forward, right in CARDS[card]:
                planes[5 * (2 - forward) + 2 + right, plane] = 1
        return planes.reshape(5, 5, 9)
