"""A game for any number of players, in a file that other processes import quickly."""

from games.env import PlainGame


class Pile(PlainGame):
    """Whoever takes the last of five stones wins. People call the moves 1 and 2."""

    def __init__(self, players=2, prize=1, has_margins=False):
        self.players, self.prize, self.stones, self.turn = players, prize, 5, 0
        self.has_margins = has_margins

    def num_players(self):
        return self.players

    def return_range(self):
        return 0, self.prize

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 5

    def legal_actions(self):
        return [0, 1][: self.stones]

    def play(self, action):
        self.stones, self.turn = self.stones - action - 1, self.turn + 1

    def current_player(self):
        return self.turn % self.players

    def result(self):
        if not self.stones and self.has_margins:
            return [self.turn, self.prize - self.turn]
        if not self.stones:
            return [self.prize * (p == (self.turn - 1) % self.players) for p in range(self.players)]

    def observation(self):
        return [self.stones, self.turn]

    def format_action(self, action):
        return str(action + 1)


class PileWithBoards(Pile):
    """A position is its stones and the number of turns so far, as in 3:1."""

    def with_position(self, text):
        game = self.copy()
        game.stones, game.turn = map(int, text.split(":"))
        return game
