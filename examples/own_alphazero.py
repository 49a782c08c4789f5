"""A whole AlphaZero on paxzero's search, for two players: `python -m examples.own_alphazero`."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from paxzero import engine

GAME = "games.tic_tac_toe.TicTacToeGame"
NUM_GAMES, NUM_MOVES, NUM_SIMULATIONS, NUM_STEPS, WIDTH = 128, 16, 16, 16, 128
optimizer = optax.adam(3e-3)


def network(weights: Any, observations: jax.Array) -> tuple[jax.Array, jax.Array]:
    x = observations.reshape(len(observations), -1).astype(jnp.float32)
    for matrix, bias in weights[:-1]:
        x = jax.nn.relu(x @ matrix + bias)
    outputs = x @ weights[-1][0] + weights[-1][1]
    return outputs[:, :-1], jnp.tanh(outputs[:, -1])


def self_play(weights: Any, positions: engine.Positions, key: jax.Array) -> Any:
    """The games go on from round to round. Examples are [NUM_MOVES, NUM_GAMES, ...]."""

    def play_a_move(positions: engine.Positions, key: jax.Array) -> Any:
        found = engine.search(lambda x: network(weights, x), positions, key, NUM_SIMULATIONS)
        after, rewards = engine.step(positions, found.move)
        record = engine.look(positions), found, rewards, engine.look(after).is_over
        return engine.restart(after), record

    def look_back(later: jax.Array, move: Any) -> Any:
        rewards, is_over = move
        returns = rewards + ~is_over[:, None] * later
        return returns, returns

    keys = jax.random.split(key, NUM_MOVES)
    positions, (views, found, *moves) = jax.lax.scan(play_a_move, positions, keys)
    # The network's values stand in for the results of the games that are still going on.
    view = engine.look(positions)
    last = network(weights, view.observation)[1][:, None] * (2 * jnp.eye(2) - 1)[view.player]
    returns = jax.lax.scan(look_back, last, moves, reverse=True)[1]
    own = jnp.take_along_axis(returns, views.player[..., None], -1)[..., 0]
    return positions, (views.observation, views.legal, found.policy, own)


def learn(weights: Any, state: Any, examples: Any) -> Any:
    def loss(weights: Any) -> jax.Array:
        observations, legal, policy, value = (jax.lax.collapse(each, 0, 2) for each in examples)
        logits, values = network(weights, observations)
        of_policy = optax.softmax_cross_entropy(jnp.where(legal, logits, -1e9), policy)
        return (of_policy + (values - value) ** 2).mean()

    updates, state = optimizer.update(jax.grad(loss)(weights), state)
    return optax.apply_updates(weights, updates), state


def train(num_rounds: int = 40) -> Any:
    positions, keys = engine.start(GAME, NUM_GAMES), jax.random.split(jax.random.key(0), 3)
    view, draw = engine.look(positions), jax.nn.initializers.lecun_normal()
    sizes = [view.observation[0].size, WIDTH, WIDTH, view.legal.shape[1] + 1]
    weights = [(draw(keys[n], sizes[n : n + 2]), jnp.zeros(sizes[n + 1])) for n in range(3)]
    state, play, take_a_step = optimizer.init(weights), engine.jit(self_play), engine.jit(learn)
    for key in jax.random.split(jax.random.key(1), num_rounds):
        positions, examples = play(weights, positions, key)
        for _ in range(NUM_STEPS):
            weights, state = take_a_step(weights, state, examples)
    return weights


if __name__ == "__main__":
    found = engine.search(jax.tree_util.Partial(network, train()), engine.start(GAME, 1))
    print(f"It opens with {found.move[0]}, and expects {found.value[0]:+.2f}.")  # noqa: T201
