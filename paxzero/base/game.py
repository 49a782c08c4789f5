"""The base class of every game."""

from typing import Any, Self

import jax
import numpy as np

from paxzero.base.pax_bridge import pax

REQUIRED_METHODS = (
    "reset",
    "step",
    "is_terminated",
    "observation",
    "canonical_observation",
    "num_actions",
    "max_num_steps",
    "invalid_actions",
)


class Enviroment(pax.Module):
    """The rules and state of a two-player, zero-sum game of perfect information.

    Whatever changes during a game is a JAX array of fixed shape. Turns alternate, unless
    the class defines `current_player()`, which returns 0 or 1.
    """

    def reset(self) -> None:
        """Go back to the start, in place. Callers use `utils.reset_env`."""
        raise NotImplementedError

    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        """The game after `action`, and the mover's reward. Decorate it with `pax.pure`.

        The rewards still to come from any position add up to between -1 and 1.
        """
        raise NotImplementedError

    def is_terminated(self) -> jax.Array:
        """A boolean scalar: is the game over?"""
        raise NotImplementedError

    def observation(self) -> jax.Array:
        """The position, as an array of any rank."""
        raise NotImplementedError

    def canonical_observation(self) -> jax.Array:
        """The position as the player to move sees it: the agent's input."""
        raise NotImplementedError

    def num_actions(self) -> int:
        """How many actions there are, legal or not."""
        raise NotImplementedError

    def max_num_steps(self) -> int:
        """The most moves in a game. One that is cut off here is a draw."""
        raise NotImplementedError

    def invalid_actions(self) -> jax.Array:
        """bool[num_actions], true where the action is illegal."""
        raise NotImplementedError

    def symmetries(
        self, state: np.ndarray, action_weights: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """The equivalent forms of a canonical observation and its [num_actions] weights."""
        return [(state, action_weights)]

    def parse_action(self, text: str) -> int:
        """The action that `text` names. Raises ValueError if it names none."""
        return int(text)

    def format_action(self, action: int) -> str:
        """The text that `parse_action` reads as `action`."""
        return str(action)

    def render(self, last_action: int | None = None) -> str:
        """The board as text. An override may leave `last_action` out."""
        return str(np.asarray(self.observation()))

    def default_settings(self) -> dict[str, Any]:
        """Training settings that suit this game. Flags take precedence."""
        return {}
