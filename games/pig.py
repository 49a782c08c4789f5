"""Pig, the dice game."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import TurnGame, View, check_range

_ACTIONS = ("roll", "hold")


class PigGame(TurnGame):
    """The observation is int32[4]: the mover's points, the other's, the turn's, and what the mover
    lacks with those.
    """

    points: jax.Array  # int32[2]: the mover's, then the other's
    at_stake: jax.Array
    is_rolling: jax.Array

    def __init__(self, goal: int = 100) -> None:
        super().__init__()
        check_range("goal", goal, 2, 1000)
        self.goal = goal
        self.reset()

    def reset(self) -> None:
        super().reset()
        start = np.zeros(2, np.int32), np.int32(0), np.False_
        self.points, self.at_stake, self.is_rolling = jax.device_put(start)

    def chance_probabilities(self) -> jax.Array:
        return jnp.full(6, 1 / 6) * self.is_rolling

    def make_move(self, action: jax.Array) -> jax.Array:
        is_lost, holds = self.is_rolling & (action == 0), ~self.is_rolling & (action == 1)
        at_stake = jnp.where(is_lost, 0, self.at_stake + self.is_rolling * (action + 1))
        self.terminated = self.points[0] + at_stake >= self.goal
        points = self.points.at[0].add((holds | self.terminated) * at_stake)
        passes = is_lost | holds
        self.points = jnp.where(passes, points[::-1], points)
        self.player = jnp.where(passes, 1 - self.player, self.player)
        self.at_stake = jnp.where(passes | self.terminated, 0, at_stake)
        self.is_rolling = ~self.is_rolling & ~holds
        return self.terminated

    def observation(self) -> jax.Array:
        return self.canonical_observation()

    def canonical_observation(self) -> jax.Array:
        lacking = self.goal - self.points[0] - self.at_stake
        return jnp.stack([*self.points, self.at_stake, lacking])

    def num_actions(self) -> int:
        return len(_ACTIONS)

    def max_num_steps(self) -> int:
        return 20 * self.goal + 200

    def invalid_actions(self) -> jax.Array:
        return jnp.stack([False, self.at_stake == 0])

    def format_action(self, action: int) -> str:
        return _ACTIONS[action]

    def format_outcome(self, outcome: int) -> str:
        return str(outcome + 1)

    def aim(self) -> str:
        return (
            f"Be first to {self.goal}. Roll for more points, or hold to keep them. A 1 loses them."
        )

    def render(self, last_action: int | None = None) -> str:
        first, second = self._by_seat()
        return f"X {first}, O {second}. {'XO'[int(self.player)]} has {self.at_stake} at stake."

    def board_view(self, last_action: int | None) -> View:
        names, (first, second) = ("Red", "At stake", "Blue"), self._by_seat()
        numbers = zip((0, None, 1), (first, int(self.at_stake), second), strict=True)
        return {
            "style": "tiles",
            "sides": names[::2],
            "box": [-0.9, -0.7, 4.2, 1.7],
            "cells": [
                {"x": 1.2 * i, "y": 0, "piece": piece, "text": str(count)}
                for i, (piece, count) in enumerate(numbers)
            ],
            "targets": [],
            "lines": [],
            "labels": [{"x": 1.2 * i, "y": 0.72, "text": name} for i, name in enumerate(names)],
        }

    def _by_seat(self) -> list[int]:
        return np.roll(np.asarray(self.points), int(self.player)).tolist()
