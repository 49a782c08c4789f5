"""Plays whole games in a page's JavaScript, and compares what it finds with what JAX found."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.analysis.analyst import search_boards
from paxzero.backend.compiler import jit
from paxzero.backend.javascript.compiler import compile_functions
from paxzero.base.errors import UserError
from paxzero.game.positions import Positions, observe, own_features
from paxzero.notation.history import History
from paxzero.notation.referee import stack
from paxzero.notation.written_moves import write_moves
from paxzero.publish import engine
from paxzero.storage.models import Model

_NUM_PLAYED, _NUM_OBSERVED, _NUM_EVALUATED = 3000, 512, 32  # positions
_SLACK, _NETWORK_S_SLACK = 1e-3, 1e-2
_MOST_MOVES_SHOWN = 60
# The page carries its own state from move to move, as it will for a visitor.
_REPLAY = """({ rules, search, inputs }, games) => games.map((game) => {
  let state;
  return game.map(({ move, isObserved, isEvaluated }) => {
    state = move === null ? rules.start(rules.first([]))
      : rules.step([...state.positions, state.player, state.totals, state.owners, [move]]);
    const { positions, legal, player, totals, chances } = state;
    return {
      legal: [...legal.keys()].filter((move) => legal[move]), player, totals, chances,
      ...(isObserved && inputs.read(positions)),
      ...(isEvaluated && search.search([...positions, [0]])),
    };
  });
})"""
_MEANINGS = {
    "legal": "the legal moves",
    "player": "the player to move",
    "totals": "the rewards",
    "chances": "chance_probabilities()",
    "shown": "observation()",
    "seen": "canonical_observation()",
    "cells": "cell_features()",
    "actions": "action_features()",
    "value": "the network's value",
    "policy": "the network's policy",
}

Place = tuple[int, int]  # a game's number, and the number of moves played in it


def check(model: Model, games: Sequence[History], modules: Mapping[str, tuple[str, bytes]]) -> None:
    """Refuse the `modules` rules and search if they differ from JAX in the first few games."""
    games = games[: int(np.searchsorted(np.cumsum(list(map(len, games))), _NUM_PLAYED)) + 1]
    expected = _what_jax_finds(model, games)
    steps: list[list[dict[str, Any]]] = [[] for _ in games]
    for (number, ply), facts in expected.items():
        asked = {"isObserved": "seen" in facts, "isEvaluated": "value" in facts}
        steps[number].append({"move": games[number][ply].last_action} | asked)
    inputs = compile_functions({"read": (_inputs, (stack(games[0][:1], 1),))})
    found = engine.run({**modules, "inputs": inputs}, _REPLAY, steps)
    for (number, ply), facts in expected.items():
        for name in filter(facts.__contains__, _MEANINGS):
            if difference := _difference(name, found[number][ply][name], facts[name]):
                moves = write_moves(games[number][: ply + 1])
                shown = " ".join(moves[:_MOST_MOVES_SHOWN] + ["..."] * (ply > _MOST_MOVES_SHOWN))
                where = f"after the moves {shown}" if moves else "at the start"
                raise UserError(
                    f"The page would get {_MEANINGS[name]} wrong {where}: {difference}. "
                    "JavaScript rounds and overflows a little differently from XLA, so use whole "
                    "numbers where the last digit matters, and jnp.where to keep clear of NaN and "
                    "infinity."
                )


def _inputs(positions: Positions) -> dict[str, jax.Array]:
    """[B, ...] each: what the game shows to people and to the network."""
    cells, actions = own_features(positions)
    shown = jax.vmap(lambda env: env.observation())(positions.env)
    found = {"shown": shown, "seen": observe(positions), "cells": cells, "actions": actions}
    return {name: array for name, array in found.items() if array is not None}


def _what_jax_finds(model: Model, games: Sequence[History]) -> dict[Place, dict[str, Any]]:
    """The rules' facts in every position, and the inputs and the network's outputs in a sample."""
    boards = {(n, ply): board for n, game in enumerate(games) for ply, board in enumerate(game)}
    facts: dict[Place, dict[str, Any]] = {
        place: {"legal": np.flatnonzero(board.legal), "player": board.player}
        | {"totals": board.totals, "chances": board.chances}
        for place, board in boards.items()
    }
    start, *later = (place for place, board in boards.items() if not board.is_over)
    order = np.random.default_rng(0).permutation(len(later))
    observed = [start, *(later[index] for index in order[: _NUM_OBSERVED - 1])]
    sample = [boards[place] for place in observed]
    inputs = jax.device_get(jit(_inputs)(stack(sample, len(sample))))
    for row, place in enumerate(observed):
        facts[place] |= {name: array[row] for name, array in inputs.items()}
    results = search_boards(model.agent, sample[:_NUM_EVALUATED], 0, 1)
    for place, result in zip(observed, results, strict=False):
        facts[place] |= {"value": result.value, "policy": result.policy}
    return facts


def _difference(name: str, in_the_page: list[Any], in_jax: Any) -> str | None:
    found, expected = np.array(in_the_page, float), np.ravel(in_jax)
    if name == "legal":
        unshared = np.setxor1d(found, expected)
        return f"it and JAX disagree on move @{unshared[0]:.0f}" if len(unshared) else None
    slack = 0.0
    if jnp.issubdtype(expected.dtype, jnp.floating):  # the page keeps short floats as float32
        usual = _NETWORK_S_SLACK if name in ("value", "policy") else _SLACK
        slack = max(usual, 4 * float(jnp.finfo(expected.dtype).eps))
    expected = expected.astype(float)
    wrong = np.flatnonzero(~np.isclose(found, expected, slack, slack, equal_nan=True))
    return f"{found[wrong[0]]:g} where JAX gives {expected[wrong[0]]:g}" if len(wrong) else None
