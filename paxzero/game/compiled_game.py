"""The contract between a game and the engine: the base class, and every optional method."""

import dataclasses
from pathlib import Path
from typing import Any, Protocol, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.game.game_type import GameType, read_game_type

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
WIN_OR_LOSE_MARK = "_paxzero_is_win_or_lose"  # an attribute that `study.results` gives a game


class Enviroment(pax.Module):
    """The rules and state of a game of perfect information, compiled with JAX.

    Whatever changes during a game is a JAX array of fixed shape. Two players take turns, and
    nothing is left to chance, unless the class defines some of the `OptionalHooks`.
    """

    RULES_RUN_ON_THE_HOST = False  # true only of the class that stands in for a plain game
    SHOWS_ITS_ARRAYS = True  # in the panels of a picture that the game does not draw itself

    def reset(self) -> None:
        """Go back to the start, in place. Callers use `utils.reset_env`."""
        raise NotImplementedError

    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        """The game after `action`, and the mover's reward. Decorate it with `pax.pure`.

        The rewards still to come from any position add up to between -1 and 1. With three
        or more players, the reward is an array with one for each.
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
        """The most moves in a game. One that is cut off here is a draw for two, else a loss."""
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
        """The board as text. An override may leave `last_action` out.

        It may also take the viewer's `seat`, from 0, to draw the board from that side.
        """
        return str(np.asarray(self.observation()))

    def default_settings(self) -> dict[str, Any]:
        """Training settings that suit this game. Flags take precedence."""
        return {}


class OptionalHooks(Protocol):
    """Methods that a game has only if it defines them. `has_hook` says whether it does."""

    def current_player(self) -> jax.Array:
        """Who is to move, from 0. Without it, the players take turns."""

    def num_players(self) -> int:
        """1 or more. Without it, 2."""

    def chance_probabilities(self) -> jax.Array:
        """One for each outcome, and all 0 where a player is to move. `step` gets the outcome."""

    def format_outcome(self, outcome: int) -> str:
        """The name of a possible outcome, such as a die's face. Without it, @N."""

    def return_range(self) -> tuple[float, float]:
        """The lowest and the highest total that a player can get. Without it, -1 and 1."""

    def cell_features(self) -> jax.Array:
        """[rows, columns, features]: more inputs for the default network, in the mover's view."""

    def action_features(self) -> jax.Array:
        """[num_actions, features]: what each action would do, for the default network."""

    def board_shape(self) -> tuple[int, ...]:
        """(rows, columns, planes) of a board with which a flat observation begins, or zeros."""

    def action_cells(self) -> np.ndarray:
        """int[num_actions, up to 3]: where each action comes from, where it goes, and a third cell.

        They are counted row by row in the observation, with -1 for none. Without it, random play
        finds them.
        """

    def action_parts(self) -> jax.Array:
        """int[num_actions, 3 + W], in a game whose numbers mean other moves in each position.

        A row holds three cells, as in `action_cells`, and then W words, with -1 for none.
        """

    def num_words(self) -> int:
        """How many different words `action_parts` has."""

    def cell_targets(self) -> jax.Array:
        """What each cell of a finished game has come to, from -1 to 1 for the player to move.

        Without it, only the game's result is learned.
        """

    def for_self_play(self) -> Self:
        """A copy whose `invalid_actions` also rules out pointless moves, for self-play alone."""

    def risky_actions(self) -> jax.Array:
        """bool[num_actions]: moves that an agent makes only if it has searched them, or must."""

    def has_perfect_information(self) -> bool:
        """True if what the observation leaves out is no secret, so that the checker allows it."""

    def board_view(self, last_action: int | None) -> dict[str, Any]:
        """The browser's board, a `paxzero.kit.View`. Without it, the observation is drawn."""

    def title(self) -> str:
        """The game's name. Without it, that of its class."""

    def aim(self) -> str:
        """How to win, in a line."""

    def commentary(self, last_action: int | None) -> str:
        """A sentence on the position, such as the score, or how the end was counted."""

    def effect_of(self, action: int) -> str:
        """What a legal action would do beyond its name, such as "capturing 5 seeds", or nothing."""

    def remarks(self) -> dict[int, str]:
        """For some actions: why one is illegal, or a warning to confirm before a legal one."""

    def with_turn_handed_over(self) -> Self:
        """The same board with the other player to move, which Go records and GTP need."""

    def with_position(self, text: str) -> Self:
        """A new game on the board that `text` gives, such as a FEN. Bad text raises ValueError."""

    def position_text(self) -> str:
        """The text that `with_position` reads as this position."""

    def format_uci(self, action: int) -> str:
        """A move as UCI engines write it, such as e2e4. `parse_action` must read that too."""

    def standard_rules(self) -> dict[str, Any]:
        """For records and outside programs: its usual `name`, and any board `size` and `komi`."""

    def score_lead(self) -> jax.Array:
        """The first player's lead in points if the game ended now, for SGF's and GTP's result."""

    def adjustable_arguments(self) -> tuple[str, ...]:
        """Arguments of the class that a saved position may set anew for a trained model."""

    def shipped_model(self) -> Path | None:
        """A trained model that `play` and `serve` use where there is no run."""


HOOKS = tuple(name for name in vars(OptionalHooks) if not name.startswith("_"))


def has_hook(env: Enviroment, name: str) -> bool:
    """Does the game's class define this optional method? An array of that name does not count."""
    method = getattr(type(env), name, None)
    return callable(method) and method is not getattr(Enviroment, name, None)


def game_type(env: Enviroment) -> GameType:
    """Of one game, or of a batch."""
    declared = read_game_type(env, type(env).__name__, has_hook(env, "chance_probabilities"))
    return dataclasses.replace(declared, is_win_or_lose=WIN_OR_LOSE_MARK in vars(env))


def num_outcomes(env: Enviroment) -> int:
    """Of chance, in one game. 0 if it has none."""
    if not has_hook(env, "chance_probabilities"):
        return 0
    return jax.eval_shape(lambda env: jnp.asarray(env.chance_probabilities()), env).size


def even_result(env: Enviroment) -> float:
    """What to add to a reward for the game's own units: 0.5 for plain results of 1 and 0, say."""
    return env.even_result() if env.RULES_RUN_ON_THE_HOST else 0.0


jax.tree_util.register_static(GameType)
