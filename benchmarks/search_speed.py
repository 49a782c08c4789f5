"""Simulations a second beside mctx on pgx, with the same network, batch and Gumbel root settings.

Both search the same positions in float32, taking turns; the best of a few repeats counts.
"""

import argparse
import functools
import json
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx

from agents.mlp import ResidualMLP
from games.connect_four import Connect4Game
from paxzero.base.compiler import jit
from paxzero.base.positions import Positions, advance, start_positions
from paxzero.base.settings import TrainSettings
from paxzero.search.gumbel import gumbel_search

CASES = ((1024, 32), (256, 200), (1, 800))
_OPENING_MOVES = 4


def ours(settings: TrainSettings, agent: Any, positions: Positions, key: jax.Array) -> jax.Array:
    noise = jax.random.gumbel(key, (len(positions.num_moves), 7))
    return gumbel_search(agent, positions, noise, settings).policy


def theirs(settings: TrainSettings, rules: Any, agent: Any, states: Any, key: jax.Array) -> Any:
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


def compare(batch: int, simulations: int, width: int, repeats: int) -> dict[str, Any]:
    settings = TrainSettings(num_simulations=simulations, num_considered_actions=16, prior_weight=1)
    agent, key, rules = (
        ResidualMLP((6, 7), 7, width=width),
        jax.random.key(0),
        pgx.make("connect_four"),
    )
    positions = start_positions(Connect4Game(), batch)
    states = jax.jit(jax.vmap(rules.init))(jax.random.split(key, batch))
    our_step, their_step = jit(advance), jax.jit(jax.vmap(rules.step))
    for actions in np.random.default_rng(0).integers(7, size=(_OPENING_MOVES, batch), dtype="i4"):
        positions, states = our_step(positions, actions).positions, their_step(states, actions)

    searches: dict[str, Callable[[], Any]] = {
        "paxzero": functools.partial(jit(functools.partial(ours, settings)), agent, positions, key),
        "mctx": functools.partial(
            jax.jit(functools.partial(theirs, settings, rules)), agent, states, key
        ),
    }
    speed = dict.fromkeys(searches, 0)
    for _ in range(repeats + 1):  # the first compiles, and so is never the best
        for name, search in searches.items():
            began = time.perf_counter()
            search().block_until_ready()
            speed[name] = max(
                speed[name], round(batch * simulations / (time.perf_counter() - began))
            )
    ratio = round(speed["paxzero"] / speed["mctx"], 2)
    return {
        "game": "connect_four",
        "batch": batch,
        "simulations": simulations,
        **speed,
        "ratio": ratio,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=128, help="of the residual MLP")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = [compare(*case, options.width, options.repeats) for case in CASES]
    lines = ("  ".join(f"{name} {value}" for name, value in row.items()) for row in rows)
    print(json.dumps(rows) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
