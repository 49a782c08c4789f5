"""Mosaic, a tile-drafting game for two to four.

Take all tiles of one colour from a tray, whose other tiles slide to the middle, or from the middle.
Lay them in one of your rows, which hold 1 to 4 tiles of one colour. Tiles that do not fit cost a
point each. When all are taken, each full row scores its length, and 1 more for each time that you
have scored its colour before. The highest score after three rounds wins.
"""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from games.env import PlainGame

ROUNDS, TILES_ON_A_TRAY, FLOOR = 3, 4, 0


class Tile(Enum):
    AMBER = auto()
    JADE = auto()
    ONYX = auto()
    RUBY = auto()


@dataclass(frozen=True)
class Take:
    tray: int  # 0 is the middle
    tile: Tile
    row: int  # by its length, or FLOOR


@dataclass
class Player:
    rows: dict = field(default_factory=lambda: {length: [] for length in (1, 2, 3, 4)})
    scored: Counter = field(default_factory=Counter)
    score: int = 0


class Mosaic(PlainGame):
    def __init__(self, players=2):
        self.players = [Player() for _ in range(players)]
        self.bag = Counter(dict.fromkeys(Tile, 15))
        self.trays = [Counter() for _ in range(players + 2)]
        self.round, self.turn = 1, 0
        self.log = []
        self.fill_trays()

    def num_players(self):
        return len(self.players)

    def fill_trays(self):
        for tray in self.trays[1:]:
            for _ in range(TILES_ON_A_TRAY):
                tile = self.chance(self.bag)
                self.bag[tile] -= 1
                tray[tile] += 1

    def legal_moves(self):
        for number, tray in enumerate(self.trays):
            for tile in tray:
                yield Take(number, tile, FLOOR)
                for length, row in self.players[self.turn].rows.items():
                    if len(row) < length and (not row or row[0] is tile):
                        yield Take(number, tile, length)

    def play(self, move):
        player, tray = self.players[self.turn], self.trays[move.tray]
        count = tray.pop(move.tile)
        self.log.append(f"Player {self.turn + 1} takes {count} {move.tile.name.lower()}")
        if move.tray:
            self.trays[0].update(tray)
            tray.clear()
        row = player.rows.get(move.row, [])
        fitting = min(count, move.row - len(row))
        row += [move.tile] * fitting
        player.score -= count - fitting
        self.turn = (self.turn + 1) % len(self.players)
        if not any(self.trays):
            self.end_round()

    def end_round(self):
        for player in self.players:
            for length, row in player.rows.items():
                if len(row) == length:
                    player.score += length + player.scored[row[0]]
                    player.scored[row[0]] += 1
                    row.clear()
        self.turn = self.round % len(self.players)
        self.round += 1
        if self.round <= ROUNDS:
            self.fill_trays()

    def current_player(self):
        return self.turn

    def result(self):
        if self.round > ROUNDS:
            scores = [player.score for player in self.players]
            if len(set(scores)) == 1:
                return [0] * len(scores)
            return [1 if score == max(scores) else -1 for score in scores]
