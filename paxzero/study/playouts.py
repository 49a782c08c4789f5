"""Batches of games played out under observation, for the checker."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.compiler import jit
from paxzero.base.game import Enviroment
from paxzero.base.positions import (
    Positions,
    advance,
    has_extra_turns,
    observe,
    select_positions,
    start_positions,
)


class Facts(NamedTuple):
    """About one position, and the move that led to it, in each of G games."""

    legal: Any  # bool[G, A], as the game has it, finished or not
    terminated: Any  # bool[G]
    player: Any  # [G]: what current_player gives, else 0
    canonical: Any  # [G, ...]
    finite: Any  # bool[G]: are all numbers in the canonical observation?
    reward: Any  # float32[G]
    sign: Any  # float32[G]: 1 if the mover moves again, else -1
    looks_the_same: Any  # bool[G]: did the move leave observation() as it was?
    same_arrays: Any  # bool[G]: the state's arrays, if not its scalars, such as the turn?
    is_the_same: Any  # bool[G]: the whole state?


class Playouts(NamedTuple):
    """G games of up to T moves."""

    actions: np.ndarray  # int[T, G]
    facts: Facts  # leaves [T + 1, G, ...]: after so many moves
    reached: np.ndarray  # bool[T + 1, G]: did the game have this many moves?
    final: Enviroment  # leaves [G, ...]: where each game stopped

    @property
    def moved(self) -> np.ndarray:
        """bool[T + 1, G]: where the facts about a move mean something."""
        return self.reached & (np.arange(len(self.reached)) > 0)[:, None]

    def first(self, found: np.ndarray) -> tuple[int, int] | None:
        """The ply and the game of the earliest position that was reached and is `found`."""
        places = np.argwhere(found & self.reached).tolist()
        return (places[0][0], places[0][1]) if places else None

    def moves(self, ply: int, game: int) -> tuple[int, ...]:
        """The actions that lead to a position."""
        return tuple(self.actions[:ply, game].tolist())


class Player:
    """Plays `num_games` games at a time, and compiles the rules only once."""

    def __init__(self, env: Enviroment, num_games: int, in_self_play: bool = False) -> None:
        self.num_games = num_games
        self._start = jit(lambda: start_positions(env, num_games, in_self_play))()
        self._step = jit(_step)

    def play(self, choose: Callable[[int, Facts], np.ndarray], most_moves: int) -> Playouts:
        """`choose(ply, facts)` gives int[G] actions, with -1 for a game that is to stop."""
        action = np.zeros(self.num_games, np.int32)
        positions, facts = self._step(self._start, action, action > 0)
        history, actions, reached = [jax.device_get(facts)], [], [np.ones(self.num_games, bool)]
        for ply in range(most_moves):
            facts = history[-1]
            action = choose(ply, facts).astype(np.int32)
            going = reached[-1] & ~facts.terminated & facts.legal.any(-1) & (action >= 0)
            if not going.any():
                break
            positions, facts = self._step(positions, action.clip(0), going)
            history.append(jax.device_get(facts))
            actions.append(action)
            reached.append(going)
        return Playouts(
            np.array(actions, int).reshape(-1, self.num_games),
            Facts(*map(np.array, zip(*history, strict=True))),
            np.array(reached),
            jax.device_get(positions.env),
        )


def _step(before: Positions, actions: jax.Array, moving: jax.Array) -> tuple[Positions, Facts]:
    """A game that is not `moving` stays where it is, so one program describes the start too."""
    after, reward, sign = advance(before, actions)
    after = select_positions(moving, after, before)

    def describe(old: Enviroment, new: Enviroment) -> dict[str, jax.Array]:
        pairs = list(zip(jax.tree.leaves(old), jax.tree.leaves(new), strict=True))
        same = jnp.array([jnp.array_equal(a, b) for a, b in pairs], bool)
        return {
            "legal": jnp.logical_not(new.invalid_actions()),
            "terminated": jnp.bool_(new.is_terminated()),
            "player": jnp.asarray(new.current_player() if has_extra_turns(new) else 0),
            "finite": jnp.isfinite(new.canonical_observation()).all(),
            "looks_the_same": jnp.array_equal(new.observation(), old.observation()),
            "same_arrays": (same | np.array([a.size == 1 for a, _ in pairs], bool)).all(),
            "is_the_same": same.all(),
        }

    described = jax.vmap(describe)(before.env, after.env)
    return after, Facts(canonical=observe(after), reward=reward, sign=sign, **described)
