"""Quoridor: bring your pawn to the far row, and lengthen the other's way with walls.

A wall is two cells long. It is named by the cell above and to the left of its middle.
"""

from games.env import PlainGame

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Quoridor(PlainGame):
    def __init__(self, size=9, walls=10):
        self.size = size
        self.pawns = [(size - 1, size // 2), (0, size // 2)]
        self.walls_left = [walls, walls]
        self.walls = set()  # of (row, column, "h" or "v")
        self.player = 0

    def can_step(self, row, column, down, right):
        if not (0 <= row + down < self.size and 0 <= column + right < self.size):
            return False
        return self.walls.isdisjoint(blockers(row, column, down, right))

    def way_home(self, player):
        """The walls that would cut one of the player's ways to the goal. None if there is none."""
        goal, start = (self.size - 1) * player, self.pawns[player]
        steps, unexplored = {start: None}, [start]
        while unexplored:
            cell = unexplored.pop()
            if cell[0] == goal:
                cutting = set()
                while steps[cell]:
                    cutting.update(blockers(*steps[cell]))
                    cell = steps[cell][:2]
                return cutting
            for down, right in STEPS if player else STEPS[::-1]:
                to = (cell[0] + down, cell[1] + right)
                if to not in steps and self.can_step(*cell, down, right):
                    steps[to] = (*cell, down, right)
                    unexplored.insert(len(unexplored) if down == 2 * player - 1 else 0, to)
        return None

    def pawn_moves(self):
        (row, column), other = self.pawns[self.player], self.pawns[1 - self.player]
        for down, right in STEPS:
            if not self.can_step(row, column, down, right):
                continue
            if (row + down, column + right) != other:
                yield row + down, column + right
                continue
            straight_on = self.can_step(*other, down, right)
            for step in [(down, right)] if straight_on else [(right, down), (-right, -down)]:
                if self.can_step(*other, *step):
                    yield other[0] + step[0], other[1] + step[1]

    def wall_moves(self):
        ways = [self.way_home(0), self.way_home(1)]
        for row in range(self.size - 1):
            for column in range(self.size - 1):
                for kind, crossing, down, right in (("h", "v", 0, 1), ("v", "h", 1, 0)):
                    wall = (row, column, kind)
                    beside = (row - down, column - right, kind), (row + down, column + right, kind)
                    if self.walls.isdisjoint((wall, (row, column, crossing), *beside)):
                        self.walls.add(wall)
                        is_fair = all(wall not in ways[p] or self.way_home(p) for p in (0, 1))
                        self.walls.remove(wall)
                        if is_fair:
                            yield wall

    def legal_moves(self):
        moves = [("move", *cell) for cell in self.pawn_moves()]
        if self.walls_left[self.player]:
            moves += [("wall", *wall) for wall in self.wall_moves()]
        return moves or [("pass",)]

    def play(self, move):
        if move[0] == "move":
            self.pawns[self.player] = move[1:]
        elif move[0] == "wall":
            self.walls.add(move[1:])
            self.walls_left[self.player] -= 1
        self.player = 1 - self.player

    def current_player(self):
        return self.player

    def result(self):
        if self.pawns[0][0] == 0:
            return (1, -1)
        return (-1, 1) if self.pawns[1][0] == self.size - 1 else None


def blockers(row, column, down, right):
    """The two walls that would stop a step."""
    if down:
        row = min(row, row + down)
        return (row, column, "h"), (row, column - 1, "h")
    column = min(column, column + right)
    return (row, column, "v"), (row - 1, column, "v")
