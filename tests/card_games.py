"""Card games whose flaws are known, since they were put there."""

from games.env import PlainGame

BEASTS = ("dragon", "wolf", "bear", "otter", "heron", "adder", "stoat", "raven", "hare", "toad")
TROPHY = 3  # the action that buys one


class Market(PlainGame):
    """Each player rolls for a head start, and then they buy from three stalls in turn.

    Every card gives 2 points, but for the dragon. A `trophy` is no better than any other, and only
    someone who is well ahead may buy one. An action's number is a stall, whatever lies there.
    """

    def __init__(self, players=2, dragon=2, trophy=False, rounds=2):
        self.dragon, self.trophy, self.turns = dragon, trophy, rounds * players
        self.points, self.stalls, self.turn = [None] * players, [None] * 3, 0

    def num_players(self):
        return len(self.points)

    def num_actions(self):
        return 4

    def max_num_steps(self):
        return 2 * self.turns + 8

    def current_player(self):
        return self.turn % len(self.points)

    def chance_probabilities(self):
        is_due = None in self.points + self.stalls
        return [is_due / len(BEASTS)] * len(BEASTS)

    def legal_actions(self):
        own, *others = self.observation()[: len(self.points)]
        return [0, 1, 2] + [TROPHY] * (self.trophy and own >= max(others) + 3)

    def play(self, action):
        if None in self.points:
            self.points[self.points.index(None)] = action
        elif None in self.stalls:
            self.stalls[self.stalls.index(None)] = action
        else:
            is_dragon = action != TROPHY and self.stalls[action] == 0
            self.points[self.current_player()] += self.dragon if is_dragon else 2
            self.turn += 1
            if action != TROPHY:
                self.stalls[action] = None

    def result(self):
        if self.turn < self.turns:
            return None
        best, worst = max(self.points), min(self.points)
        return [0 if best == worst else 1 if own == best else -1 for own in self.points]

    def observation(self):
        seat = self.current_player()
        in_order = self.points[seat:] + self.points[:seat] + self.stalls
        return [-1 if value is None else value for value in in_order] + [self.turn]

    def format_action(self, action):
        return f"buy {'trophy' if action == TROPHY else BEASTS[self.stalls[action]]}"


class Lottery(Market):
    """Thirty cards, each of which gives 0 to 9 points alike, by the card that takes its place.

    One draw gives each beast other points, so sharing dice hides no luck. Red ones get `red` more.
    """

    def __init__(self, red=0):
        super().__init__(rounds=3)
        self.points, self.red, self.bought = [0, 0], red, None

    def chance_probabilities(self):
        return [(None in self.stalls) / 30] * 30

    def play(self, action):
        if None not in self.stalls:
            self.bought, self.stalls[action] = self.stalls[action], None
            return
        self.stalls[self.stalls.index(None)] = action
        if self.bought is not None:
            luck = (self.bought + action) % 10
            self.points[self.current_player()] += luck + self.red * (self.bought < 10)
            self.turn += 1

    def format_action(self, action):
        colour, beast = divmod(self.stalls[action], 10)
        return f"buy {('red', 'blue', 'green')[colour]} {BEASTS[beast]}"


class Hand(PlainGame):
    """One player rolls a start, and plays five cards out of six. The dragon gives 9, and others 2.

    Nothing is lost by playing the dragon later.
    """

    def __init__(self):
        self.hand, self.points = list(range(6)), None

    def num_players(self):
        return 1

    def return_range(self):
        return 0, 40

    def num_actions(self):
        return 6

    def max_num_steps(self):
        return 6

    def current_player(self):
        return 0

    def chance_probabilities(self):
        return [(self.points is None) / 20] * 20

    def legal_actions(self):
        return range(len(self.hand))

    def play(self, action):
        if self.points is None:
            self.points = action
        else:
            self.points += 2 if self.hand.pop(action) else 9

    def result(self):
        return [self.points] if len(self.hand) == 1 else None

    def observation(self):
        return [self.points or 0, *(card in self.hand for card in range(6))]

    def format_action(self, action):
        return f"play {BEASTS[self.hand[action]]}"
