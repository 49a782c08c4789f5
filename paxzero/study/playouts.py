"""Plays batches of games and records all about them, for the study and the checker."""

import functools
import random
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit, on_the_cpu
from paxzero.game.compiled_game import Enviroment, game_type, num_outcomes
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.game.plain.watchdog import Watched
from paxzero.game.positions import (
    Positions,
    advance_without_cap,
    allowed_moves,
    for_player,
    has_extra_turns,
    observe,
    outcome_chances,
    own_features,
    seats,
    select_positions,
    start_positions,
)

ONLY_CHANCE_MOVES = (
    "no player ever moves, only chance. chance_probabilities must give all 0 where a player is "
    "to move."
)
_LONGEST_GAME = 2000
_BATCH_BYTES = 64 * 2**20


class Facts(NamedTuple):
    """About one position, and the move that led to it, in each of G games."""

    legal: Any  # bool[G, A + O], as the game has it, finished or not
    chances: Any  # float32[G, O]
    terminated: Any  # bool[G]
    player: Any  # [G]: what current_player gives, else 0
    seat: Any  # int8[G], of the player to move
    canonical: Any  # [G, ...]
    cell_features: Any  # float32[G, cells * features], which may be none
    action_features: Any  # float32[G, A, features]
    action_parts: Any  # int16[G, A, parts], which may be none
    finite: Any  # bool[G]: are all numbers in the canonical observation?
    reward: Any  # float32[G], what the rules pay the mover, on the engine's scale
    rewards: Any  # float32[G, P] for three or more players, else [G, 0]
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

    @property
    def chosen(self) -> np.ndarray:
        """bool[T, G]: the moves that a player made, and not chance."""
        return self.reached[1:] & ~(self.facts.chances[:-1] > 0).any(-1)

    @property
    def sides(self) -> np.ndarray:
        """[T + 1, G]: 1 where the one who began made the move that led here, else -1."""
        signs = np.where(self.moved, self.facts.sign, 1)
        return np.cumprod(signs, axis=0) * signs

    def totals(self) -> np.ndarray:
        """[T + 1, G, P]: the rewards so far. With up to two players, only the first's."""
        facts = self.facts
        is_for_many = facts.rewards.shape[-1] > 0
        rewards = facts.rewards if is_for_many else (facts.reward * self.sides)[..., None]
        return np.cumsum(rewards, axis=0, dtype=float)

    def at(self, ply: int) -> Facts:
        """After so many moves."""
        return Facts(*(fact[ply] for fact in self.facts))

    def first(self, found: np.ndarray) -> tuple[int, int] | None:
        """The ply and the game of the earliest position that was reached and is `found`."""
        places = np.argwhere(found & self.reached).tolist()
        return (places[0][0], places[0][1]) if places else None

    def moves(self, ply: int, game: int) -> tuple[int, ...]:
        """The actions that lead to a position."""
        return tuple(self.actions[:ply, game].tolist())


class GameRunner:
    """Plays `num_games` games at a time. All runners of a game share one compiled step.

    It runs on the CPU, which compiles rules sooner than a GPU does and need not wait for one.
    """

    def __init__(self, env: Enviroment, in_self_play: bool = False, num_games: int = 0) -> None:
        """Without `num_games`, as many as fit in a modest batch."""

        def one_position() -> Any:
            start = start_positions(env, 1)
            return observe(start), own_features(start)

        recorded = jax.tree.leaves(jax.eval_shape(one_position))
        of_moves = env.num_actions() + 5 * num_outcomes(env)  # which are legal, and how likely
        self.move_bytes = of_moves + sum(a.size * a.dtype.itemsize for a in recorded)
        self.game, self.max_num_steps = game_type(env), env.max_num_steps()
        self.most_moves = min(self.max_num_steps, _LONGEST_GAME)
        fitting = _BATCH_BYTES // (self.move_bytes * self.most_moves)
        self.num_games = num_games or int(np.clip(fitting, 4, 128))
        with on_the_cpu():
            self._start = start_positions(env, self.num_games, in_self_play)

    def start(self) -> tuple[Positions, Facts]:
        """New games."""
        return self.step(self._start, np.zeros(self.num_games), np.zeros(self.num_games, bool))

    def step(
        self, positions: Positions, actions: np.ndarray, moving: np.ndarray
    ) -> tuple[Positions, Facts]:
        """Play int[G] `actions` in the games that are `moving`."""
        with on_the_cpu():
            positions, facts = _compiled_step()(positions, actions.astype(np.int32), moving)
        return positions, Facts(*map(np.asarray, facts))

    def operations_per_move(self) -> float:
        """By XLA's count, which unlike a time is the same in every run."""
        arguments = np.zeros(self.num_games, np.int32), np.zeros(self.num_games, bool)
        with on_the_cpu():
            cost = _compiled_step().lower(self._start, *arguments).cost_analysis() or {}
        return cost.get("flops", 0) / self.num_games

    def seconds_per_move(self) -> float:
        """In a batch, on one core."""
        if isinstance(env := self._start.env, HostedGame):
            return sum(env.host.costs.seconds.values())
        positions, facts = self.start()
        times = []
        for _ in range(5):
            began = time.perf_counter()
            self.step(positions, facts.legal.argmax(1), ~facts.terminated)
            times.append(time.perf_counter() - began)
        return min(times) / self.num_games

    def play_randomly(
        self, generator: np.random.Generator, most_moves: int = _LONGEST_GAME
    ) -> Playouts:
        """Each legal action is as likely as any other."""
        return self.play(
            lambda _, facts: random_moves(facts, generator),
            min(most_moves, self.most_moves),
        )

    def play_fixed_games(self, seeds: range, most_moves: int) -> Playouts:
        """A random game for each seed, the same in every release. The other games make no move."""
        # Python promises that `random()` stays the same for a seed. NumPy does not.
        dice = [random.Random(seed) for seed in seeds]

        def choose(_: int, facts: Facts) -> np.ndarray:
            legal = facts.legal[: len(dice)]
            luck = np.array([die.random() for die in dice]) * legal.sum(1)
            actions = np.argmax(legal.cumsum(1) > luck[:, None], axis=1)
            return np.pad(actions, (0, self.num_games - len(dice)), constant_values=-1)

        return self.play(choose, min(most_moves, self.most_moves))

    def replay(self, lines: np.ndarray) -> Playouts:
        """Play int[up to G, T] `lines`. A game stops at a move that is not legal, such as -1."""
        lines = np.pad(lines, ((0, self.num_games - len(lines)), (0, 0)), constant_values=-1)

        def choose(ply: int, facts: Facts) -> np.ndarray:
            is_chosen = np.arange(facts.legal.shape[1]) == lines[:, ply, None]
            return np.where((facts.legal & is_chosen).any(1), lines[:, ply], -1)

        return self.play(choose, min(lines.shape[1], self.most_moves))

    def play(self, choose: Callable[[int, Facts], np.ndarray], most_moves: int) -> Playouts:
        """`choose(ply, facts)` gives int[G] actions, with -1 for a game that is to stop."""
        positions, facts = self.start()
        history, actions, reached = [facts], [], [np.ones(self.num_games, bool)]
        for ply in range(most_moves):
            action = choose(ply, facts).astype(np.int32)
            going = reached[-1] & ~facts.terminated & facts.legal.any(-1) & (action >= 0)
            if not going.any():
                break
            actions.append(action)
            with self._watched(actions, going):
                positions, facts = self.step(positions, action.clip(0), going)
            history.append(facts)
            reached.append(going)
        return Playouts(
            np.array(actions, int).reshape(-1, self.num_games),
            Facts(*map(np.array, zip(*history, strict=True))),
            np.array(reached),
            jax.device_get(positions.env),
        )

    def _watched(self, actions: list[np.ndarray], going: np.ndarray) -> AbstractContextManager[Any]:
        """For an endless loop in compiled rules. Any game that is `going` on may be in it."""
        env = self._start.env
        if isinstance(env, HostedGame):  # whose host watches them
            return nullcontext()
        name = f"A batch of random games of {type(env).__name__}"
        return Watched(name, lambda: [int(each[going.argmax()]) for each in actions])


def decisive_share(batches: Sequence[Playouts]) -> float:
    """Of the games for two, those that either side has won. For other games, 1."""
    totals = np.concatenate([games.totals()[-1] for games in batches])
    is_for_two = totals.shape[1] == 1 and any(games.facts.seat.any() for games in batches)
    return round(float((totals != 0).mean()), 2) if is_for_two else 1.0


def random_moves(facts: Facts, generator: np.random.Generator) -> np.ndarray:
    """int[G]: one of each game's legal actions, or an outcome by its probability."""
    luck = generator.random(facts.legal.shape, np.float32)
    first = luck.shape[1] - facts.chances.shape[1]
    weights = np.nan_to_num(facts.chances).clip(0)
    luck[:, first:] = weights / (weights - np.log(luck[:, first:] + 1e-9) + 1e-9)
    return np.argmax(facts.legal * (1 + luck), axis=1)


@functools.cache
def _compiled_step() -> Any:
    return jit(_step)


def _step(before: Positions, actions: jax.Array, moving: jax.Array) -> tuple[Positions, Facts]:
    """A game that is not `moving` stays where it is, so one program describes the start too."""
    after, rewards = advance_without_cap(before, actions, moving)
    # Without the barrier, XLA would compile the move again for each fact about it.
    after = jax.lax.optimization_barrier(select_positions(moving, after, before))

    def describe(old: Enviroment, new: Enviroment) -> dict[str, jax.Array]:
        pairs = list(zip(jax.tree.leaves(old), jax.tree.leaves(new), strict=True))
        same = jnp.array([jnp.array_equal(a, b) for a, b in pairs], bool)
        return {
            "legal": allowed_moves(new),
            "terminated": jnp.bool_(new.is_terminated()),
            "player": jnp.asarray(new.current_player() if has_extra_turns(new) else 0),
            "finite": jnp.isfinite(new.canonical_observation()).all(),
            "looks_the_same": jnp.array_equal(new.observation(), old.observation()),
            "same_arrays": (same | np.array([a.size == 1 for a, _ in pairs], bool)).all(),
            "is_the_same": same.all(),
        }

    described = jax.vmap(describe)(before.env, after.env)
    cells, by_action, parts = own_features(after)
    nothing = jnp.zeros((len(moving), before.env.num_actions(), 0))
    rewards = jnp.where(moving[:, None], rewards, 0)
    return after, Facts(
        seat=seats(after),
        canonical=observe(after),
        cell_features=nothing[:, 0] if cells is None else cells,
        action_features=nothing if by_action is None else by_action,
        action_parts=nothing.astype(jnp.int16) if parts is None else parts,
        chances=outcome_chances(after),
        reward=for_player(rewards, seats(before)),
        rewards=rewards if rewards.shape[1] > 2 else nothing[:, 0],
        sign=jnp.where(seats(after) == seats(before), 1.0, -1.0),
        **described,
    )
