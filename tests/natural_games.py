"""Small games with natural rules, in the many ways in which people write them."""

import random
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import Enum, IntEnum

import numpy as np

from games.env import PlainGame


class TwoTakeTurns(PlainGame):
    def current_player(self):
        return self.player

    def won_by(self, player):
        return (1, -1) if player == 0 else (-1, 1)


class Race(PlainGame):
    def __init__(self, goal=20):
        self.places, self.turn, self.goal = {"red": 0, "blue": 0}, "red", goal

    def legal_moves(self):
        return ["walk", "gamble"]

    def play(self, move):
        self.places[self.turn] += 2 if move == "walk" else self.chance([0, 0, 3, 6])
        self.turn = "blue" if self.turn == "red" else "red"

    def current_player(self):
        return 0 if self.turn == "red" else 1

    def result(self):
        if max(self.places.values()) >= self.goal:
            return (1, -1) if self.places["red"] >= self.goal else (-1, 1)


class RaceInAnotherOrder(Race):
    def legal_moves(self):
        return iter(["gamble", "walk", "gamble"])


@dataclass(frozen=True)
class Hex:
    q: int
    r: int


HEXAGON = [Hex(q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) <= 2]


class Stacks(TwoTakeTurns):
    """Stacks of stones in a dict of hexagons, with a log, and scores as results."""

    def __init__(self):
        self.cells, self.player, self.history = {cell: [] for cell in HEXAGON}, 0, []
        self.stones = 24

    def legal_moves(self):
        return [cell for cell, stack in self.cells.items() if len(stack) < 2]

    def play(self, cell):
        self.cells[cell].append(self.player)
        self.history.append((self.player, cell))
        self.player, self.stones = 1 - self.player, self.stones - 1

    def result(self):
        tops = Counter(stack[-1] for stack in self.cells.values() if stack)
        return None if self.stones else (tops[0], tops[1])


class Unit:
    def __init__(self, owner, x, y):
        self.owner, self.x, self.y = owner, x, y


class Army:
    def __init__(self, game, name, y):
        self.game, self.name, self.home = game, name, y
        self.units = [Unit(self, x, y) for x in range(5)]


class Armies(PlainGame):
    """Objects that refer to each other, and moves that refer to them."""

    def __init__(self):
        self.armies = [Army(self, "north", 0), Army(self, "south", 5)]
        self.active = self.armies[0]

    def legal_moves(self):
        step, own = 1 if self.active.home == 0 else -1, {(u.x, u.y) for u in self.active.units}
        places = ((u, (u.x + dx, u.y + step)) for u in self.active.units for dx in (-1, 0, 1))
        return [(unit, to) for unit, to in places if 0 <= to[0] < 5 and to not in own]

    def play(self, move):
        unit, to = move
        unit.x, unit.y = to
        self.active = self.armies[1 - self.current_player()]
        self.active.units = [u for u in self.active.units if (u.x, u.y) != to]

    def current_player(self):
        return self.armies.index(self.active)

    def result(self):
        for army, other, results in (
            *zip(self.armies, self.armies[::-1], [(1, -1), (-1, 1)], strict=True),
        ):
            if not other.units or any(unit.y == other.home for unit in army.units):
                return results


class Named(TwoTakeTurns):
    """Pawns in a NumPy array, with moves such as a1-b2."""

    def __init__(self):
        self.grid, self.player = np.zeros((6, 5), np.int8), 0
        self.grid[-1], self.grid[0] = 1, -1

    def legal_moves(self):
        sign = 1 - 2 * self.player
        return [
            f"{'abcde'[c]}{6 - r}-{'abcde'[to]}{6 - r + sign}"
            for r, c in np.argwhere(self.grid == sign).tolist()
            for to in (c - 1, c, c + 1)
            if 0 <= to < 5 and self.grid[r - sign, to] != sign
        ]

    def play(self, move):
        start, end = ((6 - int(name[1]), "abcde".index(name[0])) for name in move.split("-"))
        self.grid[end], self.grid[start], self.player = self.grid[start], 0, 1 - self.player

    def result(self):
        if 1 in self.grid[0] or -1 in self.grid[-1] or not self.legal_moves():
            return self.won_by(1 - self.player)


class Text(TwoTakeTurns):
    """Tic-tac-toe in one string."""

    def __init__(self):
        self.board, self.player = " " * 9, 0

    def legal_moves(self):
        return {cell for cell in range(9) if self.board[cell] == " "}

    def play(self, cell):
        self.board = self.board[:cell] + "xo"[self.player] + self.board[cell + 1 :]
        self.player = 1 - self.player

    def result(self):
        b = self.board
        lines = [b[:3], b[3:6], b[6:], b[::3], b[1::3], b[2::3], b[::4], b[2:7:2]]
        if "xxx" in lines or "ooo" in lines:
            return self.won_by(1 - self.player)
        return None if " " in b else (0, 0)


class Columns(TwoTakeTurns):
    """Three in a row, in columns that are lists of discs."""

    def __init__(self):
        self.columns, self.player, self.moves = [[] for _ in range(5)], 0, []

    def legal_moves(self):
        return [n for n, column in enumerate(self.columns) if len(column) < 4]

    def play(self, column):
        self.columns[column].append("RY"[self.player])
        self.moves.append(column)
        self.player = 1 - self.player

    def result(self):
        mark = "RY"[1 - self.player]
        own = {
            (c, r) for c, discs in enumerate(self.columns) for r, d in enumerate(discs) if d == mark
        }
        steps = ((0, 1), (1, 0), (1, 1), (1, -1))
        if any({(c + a, r + b), (c - a, r - b)} <= own for c, r in own for a, b in steps):
            return self.won_by(1 - self.player)
        return None if self.legal_moves() else (0, 0)


class Heights(Columns):
    """The same in a grid, with each column's height beside it."""

    def __init__(self):
        self.grid, self.heights, self.player = [[0] * 5 for _ in range(4)], [0] * 5, 0

    @property
    def columns(self):
        return [[".RY"[row[c]] for row in self.grid[:n]] for c, n in enumerate(self.heights)]

    def play(self, column):
        self.grid[self.heights[column]][column] = self.player + 1
        self.heights[column] += 1
        self.player = 1 - self.player


class Suit(Enum):
    WOOD, ORE, WOOL = range(3)


class Rank(IntEnum):
    LOW, MIDDLE, HIGH = 1, 2, 3


@dataclass(frozen=True)
class Card:
    suit: Suit
    rank: Rank


@dataclass(frozen=True)
class Buy:
    card: Card


@dataclass(frozen=True)
class Rest:
    pass


@dataclass(frozen=True)
class Spell:
    name: str
    cost: int


SPELLS = [Spell("Fire Ball", 3), Spell("Heal", 1), Spell("Haste", 2)]


@dataclass
class Trader:
    name: str
    coins: int = 2
    cards: list = field(default_factory=list)


class Market(PlainGame):
    """Cards for up to four, with scores as results."""

    def __init__(self, players=3):
        self.traders = deque(Trader(f"p{n}") for n in range(players))
        self.deck = [Card(suit, rank) for suit in Suit for rank in Rank] * 2
        self.row, self.turn, self.news = [], 0, []
        self.refill()

    def num_players(self):
        return len(self.traders)

    def refill(self):
        while len(self.row) < 3 and self.deck:
            self.row.append(self.draw())

    def draw(self):
        card = self.chance(self.deck)
        self.deck.remove(card)
        return card

    def legal_moves(self):
        return [Rest(), *(Buy(c) for c in self.row if c.rank <= self.traders[self.turn].coins)]

    def play(self, move):
        trader = self.traders[self.turn]
        self.news.append(f"{trader.name}: {move}")
        if isinstance(move, Rest):
            trader.coins += self.chance({1: 2, 3: 1})
        else:
            self.row.remove(move.card)
            trader.cards.append(move.card)
            trader.coins -= move.card.rank
        self.refill()
        self.turn = (self.turn + 1) % len(self.traders)

    def current_player(self):
        return self.turn

    def result(self):
        if not self.deck:
            return [sum(card.rank**2 for card in trader.cards) for trader in self.traders]


class Shuffled(Market):
    def __init__(self):
        self.pile = None
        super().__init__(players=2)

    def draw(self):
        if self.pile is None:
            self.pile = [Market.draw(self) for _ in range(len(self.deck))]
            self.deck = self.pile
        return self.deck.pop()


class Cluttered(TwoTakeTurns):
    """Beside stacks on a board: a queue, numbered pawns, a Counter of cards, and melds."""

    def __init__(self):
        self.cells, self.player, self.queue = {cell: [] for cell in HEXAGON}, 0, list("aabbccddab")
        self.pawns, self.hand, self.melds, self.turns = HEXAGON[:6], Counter(), set(), 0

    def legal_moves(self):
        return [(cell, self.queue[0]) for cell in HEXAGON if cell != self.pawns[self.turns % 6]]

    def play(self, move):
        self.cells[move[0]] += [self.player] * (1 + move[0].q % 2)
        self.pawns[self.turns % 6] = move[0]
        self.hand[SPELLS[move[0].r % 3]] += 1
        self.melds = {frozenset(self.queue[n : n + 3]) for n in range(self.turns % 4)}
        self.queue = self.queue[1:] + [move[1]] * self.chance([0, 1, 1, 1])
        self.player, self.turns = 1 - self.player, self.turns + 1

    def result(self):
        return self.won_by(self.turns % 2) if self.turns == 30 or not self.queue else None


class Spells(Race):
    """Cards with names, on a board with negative coordinates."""

    def __init__(self, spells=SPELLS):
        super().__init__()
        self.cells, self.spells = dict.fromkeys(HEXAGON), spells
        self.cast = Counter([self.chance(spells)])

    def legal_moves(self):
        return [(spell, cell) for spell in self.spells for cell in HEXAGON if not self.cells[cell]]

    def play(self, move):
        self.cells[move[1]] = self.turn
        self.cast[move[0]] += 1
        super().play("walk")

    def result(self):
        return super().result() if any(each is None for each in self.cells.values()) else (0, 0)


class SpellsOfOneName(Spells):
    def __init__(self):
        super().__init__([Spell("Heal", 1), Spell("Heal", 2)])


FOUR_WAYS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
SIX_WAYS = [*FOUR_WAYS, (1, -1), (-1, 1)]


class Apart(TwoTakeTurns):
    """Stones that may not touch, on squares or on hexagons."""

    def __init__(self, has_hexagons):
        self.cells, self.player = {(r, c): None for r in range(4) for c in range(4)}, 0
        self.ways = SIX_WAYS if has_hexagons else FOUR_WAYS

    def legal_moves(self):
        taken = [cell for cell, owner in self.cells.items() if owner is not None]
        near = {(r + down, c + right) for r, c in taken for down, right in [(0, 0), *self.ways]}
        return self.cells.keys() - near

    def play(self, cell):
        self.cells[cell], self.player = self.player, 1 - self.player

    def result(self):
        return None if self.legal_moves() else self.won_by(1 - self.player)


class Late(TwoTakeTurns):
    """Only eleven waits in a row, which random play never makes, bring new moves and values."""

    def __init__(self):
        self.player, self.waits, self.steps, self.prize = 0, 0, 0, None

    def legal_moves(self):
        return ["wait", "go", "run", "hop"] + [("take", n) for n in range(9)] * (self.waits > 10)

    def play(self, move):
        self.waits, self.steps = (self.waits + 1) * (move == "wait"), self.steps + 1
        if move[0] == "take":
            self.prize = (move[1], self.chance(range(20)))
        self.player = 1 - self.player

    def result(self):
        return self.won_by(self.waits % 2) if self.steps >= 14 else None


class Endless(TwoTakeTurns):
    def __init__(self):
        self.player, self.count = 0, 0

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.player, self.count = 1 - self.player, (self.count + 1) * (move == 0)

    def result(self):
        return (1, 0) if self.count == 20 else None


class Observed(Race):
    def observation(self):
        return sorted(self.places.values())


class Rolls(Race):
    def play(self, move):
        steps = random.randint(1, 6)
        self.places[self.turn] += steps


class Shuffles(Market):
    def __init__(self):
        super().__init__()
        random.shuffle(self.deck)


class OwnGenerator(Race):
    def __init__(self):
        super().__init__()
        self.rng = np.random.default_rng()

    def play(self, move):
        self.places[self.turn] += int(self.rng.integers(1, 7))


class RollsWhenAsked(Race):
    def legal_moves(self):
        return range(self.chance([1, 2]))


class Stuck(Race):
    def legal_moves(self):
        return [] if self.places["red"] else ["walk"]
