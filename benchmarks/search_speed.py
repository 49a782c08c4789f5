"""How fast is `engine.search` beside mctx on pgx, with the same network and Gumbel settings?

Both search the same positions in float32, taking turns; the best of a few repeats counts.
The ratio is to the faster of mctx as JAX compiles it and mctx with our compiler options.
"""

import argparse
import functools
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx

from agents.mlp import ResidualMLP
from benchmarks import Rows
from benchmarks.shared.timing import best_times, race
from games.connect_four import Connect4Game
from games.go import Go9x9
from paxzero import engine
from paxzero.search.gumbel import GumbelSettings

GAMES: dict[str, Connect4Game | Go9x9] = {"connect_four": Connect4Game(), "go_9x9": Go9x9()}
CASES = (
    ("connect_four", 1024, 32),
    ("connect_four", 256, 200),
    ("connect_four", 1, 800),
    ("go_9x9", 256, 32),
)
_OPENING_MOVES = 4


def on_stones(agent: Any, observation: jax.Array) -> Any:
    """Gives a network only the stones, which are all that both sides' observations share."""
    return agent(observation[..., 0] if observation.ndim > 3 else observation, batched=True)


def ours(settings: GumbelSettings, agent: Any, positions: engine.Positions, key: jax.Array) -> Any:
    evaluator, value_scale = jax.tree_util.Partial(on_stones, agent), settings.value_scale
    return engine.search(
        evaluator, positions, key, settings.num_simulations, value_scale=value_scale
    ).policy


def theirs(settings: GumbelSettings, rules: Any, agent: Any, states: Any, key: jax.Array) -> Any:
    def evaluate(states: Any) -> tuple[jax.Array, jax.Array]:
        planes = states.observation.astype(jnp.int8)
        logits, value = agent(planes[..., 0] - planes[..., 1], batched=True)
        return jnp.where(states.legal_action_mask, logits, -1e30), value

    def expand(_: None, key: jax.Array, action: jax.Array, before: Any) -> tuple[Any, Any]:
        after = jax.vmap(rules.step)(before, action)
        logits, value = evaluate(after)
        reward = after.rewards[jnp.arange(len(action)), before.current_player]
        discount = jnp.where(after.terminated, 0.0, -1.0)
        value = jnp.where(after.terminated, 0.0, value)
        output = mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits, value=value
        )
        return output, after

    logits, value = evaluate(states)
    return mctx.gumbel_muzero_policy(
        None,
        key,
        mctx.RootFnOutput(prior_logits=logits, value=value, embedding=states),
        expand,
        settings.num_simulations,
        invalid_actions=~states.legal_action_mask,
        max_num_considered_actions=settings.num_considered_actions,
        # mctx multiplies this scale by 50 + visits, where ours takes 1 + visits / 50.
        qtransform=functools.partial(
            mctx.qtransform_completed_by_mix_value,
            value_scale=settings.value_scale / 50,
            rescale_values=False,
        ),
    ).action_weights


def compare(game: str, batch: int, simulations: int, width: int, repeats: int) -> dict[str, Any]:
    settings = GumbelSettings(simulations, num_considered_actions=16, value_scale=6, prior_weight=1)
    env, rules, key = GAMES[game], pgx.make(game), jax.random.key(0)
    agent = ResidualMLP(env.shape, env.num_actions(), width=width)
    positions = engine.start(env, batch)
    states = jax.jit(jax.vmap(rules.init))(jax.random.split(key, batch))
    their_step = jax.jit(jax.vmap(rules.step))
    generator, shape = np.random.default_rng(0), (batch, env.num_actions())
    for _ in range(_OPENING_MOVES):
        actions = np.argmax(states.legal_action_mask * generator.random(shape), 1).astype("i4")
        positions, states = engine.step(positions, actions)[0], their_step(states, actions)

    our_search = functools.partial(ours, settings)
    their_search = functools.partial(theirs, settings, rules)
    searches: dict[str, Any] = {
        "paxzero": functools.partial(our_search, agent, positions, key),
        "mctx": functools.partial(jax.jit(their_search), agent, states, key),
        "mctx_with_our_compiler_options": functools.partial(
            engine.jit(their_search), agent, states, key
        ),
    }
    speeds = race(searches, batch * simulations, repeats)
    # As a part of a larger program, the search cannot give each core its own games.
    for name, compiler in (("inside_engine_jit", engine.jit), ("inside_jax_jit", jax.jit)):
        inside = functools.partial(compiler(our_search), agent, positions, key)
        speeds[name] = round(batch * simulations / best_times({name: inside}, repeats)[name])
    return {"game": game, "batch": batch, "simulations": simulations, **speeds}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--width", type=int, default=128, help="of the residual MLP")
    parser.add_argument("--repeats", type=int, default=7)


def measure(options: argparse.Namespace) -> Rows:
    cases = [case for case in CASES if case[0] in options.games]
    for case in cases:
        yield compare(*case, options.width, options.repeats)
