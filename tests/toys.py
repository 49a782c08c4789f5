"""Games with known values, and networks with known opinions."""

import jax
import jax.numpy as jnp
import numpy as np

from games.env import Enviroment
from paxzero.backend.pax_bridge import pax

NUM_STATES, NUM_ACTIONS = 128, 3
END = NUM_STATES - 1


class TableGame(Enviroment):
    """Any small game: `table` maps a state to (player, {action: (next state, reward)}).

    The tables are arrays of one size, so that all such games share one compiled search.
    """

    def __init__(self, table, cap=10):
        super().__init__()
        successor = np.full((NUM_STATES, NUM_ACTIONS), -1, np.int32)
        reward = np.zeros((NUM_STATES, NUM_ACTIONS), np.float32)
        player = np.zeros(NUM_STATES, np.int32)
        for state, (player[state], moves) in table.items():
            for action, outcome in moves.items():
                successor[state, action], reward[state, action] = outcome
        self.successor, self.reward, self.player = jax.device_put((successor, reward, player))
        self.cap = cap
        self.reset()

    def reset(self):
        self.state = jnp.int32(0)

    @pax.pure
    def step(self, action):
        following = self.successor[self.state, action]
        # An illegal move would be the best of all, if a search ever tried one.
        reward = jnp.where(following < 0, 1.0, self.reward[self.state, action])
        self.state = jnp.where(following < 0, END, following)
        return self, reward

    def current_player(self):
        return self.player[self.state]

    def is_terminated(self):
        return self.state == END

    def observation(self):
        return self.state

    def canonical_observation(self):
        return self.state

    def num_actions(self):
        return NUM_ACTIONS

    def max_num_steps(self):
        return self.cap

    def invalid_actions(self):
        return self.successor[self.state] < 0


class TableAgent(pax.Module):
    """Looks up its logits and value by a TableGame's state."""

    def __init__(self, logits=0.0, values=0.0):
        super().__init__()
        self.logits = jnp.asarray(np.broadcast_to(logits, (NUM_STATES, NUM_ACTIONS)), jnp.float32)
        self.values = jnp.asarray(np.broadcast_to(values, NUM_STATES), jnp.float32)

    def __call__(self, observation, batched=False):
        return self.logits[observation], self.values[observation]


class FixedAgent(pax.Module):
    """The same logits everywhere, and a value of 0."""

    def __init__(self, logits):
        super().__init__()
        self.logits = jnp.asarray(logits, jnp.float32)

    def __call__(self, observation, batched=False):
        return jnp.tile(self.logits, (len(observation), 1)), jnp.zeros(len(observation))


class BatchNormAgent(pax.Module):
    """A user's network, made of pax's own layers."""

    def __init__(self, input_dims, num_actions):
        super().__init__()
        self.body = pax.Sequential(pax.Linear(int(np.prod(input_dims)), 16), jax.nn.relu)
        self.norm = pax.BatchNorm1D(16)
        self.head = pax.Linear(16, num_actions + 1)

    def __call__(self, observation, batched=False):
        x = observation if batched else observation[None]
        x = self.body(x.reshape(len(x), -1).astype(jnp.float32))
        outputs = self.head(self.norm(x[:, None])[:, 0])
        outputs = outputs if batched else outputs[0]
        return outputs[..., :-1], jnp.tanh(outputs[..., -1])


def random_table(seed, mid_game_rewards):
    """A game tree of up to 4 moves, with illegal moves, extra turns and early ends."""
    generator = np.random.default_rng(seed)
    table = {}

    def grow(depth):
        state, moves = len(table), {}
        table[state] = (int(generator.integers(2)), moves)
        for action in generator.permutation(NUM_ACTIONS)[: generator.integers(1, NUM_ACTIONS + 1)]:
            ends = depth == 3 or generator.random() < 0.2
            reward = int(generator.integers(-1, 2)) * (0.25 if mid_game_rewards else ends)
            moves[int(action)] = (END if ends else grow(depth + 1), reward)
        return state

    grow(0)
    return table


def minimax(table, state=0):
    """For each legal move: its exact value, and the moves to the end when wins are hurried."""
    player, moves = table[state]
    outcomes = {}
    for action, (following, reward) in moves.items():
        if following == END:
            outcomes[action] = (reward, 1)
        else:
            value, length = best_outcome(minimax(table, following))
            sign = 1 if table[following][0] == player else -1
            outcomes[action] = (reward + sign * value, length + 1)
    return outcomes


def best_outcome(outcomes):
    return max(outcomes.values(), key=lambda outcome: (outcome[0], -outcome[0] * outcome[1]))
