"""How the engine calls a network, and what it tells those that take more than the observation."""

from typing import Any, NamedTuple, Self

import jax

from paxzero.backend.pax_bridge import pax
from paxzero.game.move_lists import at_entries


class Context(NamedTuple):
    """What else is known about B positions, whose lists have K of the A actions.

    None stands for not known.
    """

    legal: Any = None  # bool[B, K]
    seat: Any = None  # int8[B]: the player to move
    cell_features: Any = None  # float32[B, cells * features], from the game's own method
    action_features: Any = None  # float32[B, A, features], likewise
    action_parts: Any = None  # int16[B, A, parts], likewise
    hidden: Any = None  # bool[B]: training examples for which the network must ignore `legal`
    is_chance: Any = None  # bool[B]: does chance move next? `legal` then marks the last action.
    actions: Any = None  # int[B, K]: each entry's action. Without it, entry i is action i.


class StructuredNetwork(pax.Module):
    """Is built from the structure that random play found, and is called with a `Context`."""

    structure_json: str

    @staticmethod
    def sizes_for(structure: Any, size: float) -> dict[str, int]:
        """The arguments for this `Structure` and `--size`, unless the user gives others."""
        raise NotImplementedError

    def in_context(
        self, observations: jax.Array, context: Context
    ) -> tuple[jax.Array, jax.Array, jax.Array]:
        """Logits [B, K], values [B], and logits [B, cells] for the game's cell targets."""
        raise NotImplementedError

    def room_for_moves(self) -> int | None:
        """If each action that it scores takes time: a length that lists hardly ever exceed."""
        return None

    def guess_seat(self, observation: jax.Array) -> jax.Array:
        """0 or 1: the player who is likelier to be moving in one position."""
        raise NotImplementedError

    def with_structure(self, structure: Any) -> Self:
        """This network with a `Structure` that differs only in its symmetries."""
        raise NotImplementedError

    def without_averaging(self) -> Self:
        """This network, looking at a position as it is and not in each of its symmetric forms."""
        raise NotImplementedError

    def for_many_calls(self) -> Self:
        """This network, with the work that is the same for every position done beforehand.

        The result is only for evaluating positions: never train, grow or save it.
        """
        raise NotImplementedError


def for_many_calls(agent: pax.Module) -> pax.Module:
    """Any network, with as much work as it allows done before a loop that calls it."""
    return agent.for_many_calls() if isinstance(agent, StructuredNetwork) else agent


def quickest_form(agent: pax.Module) -> pax.Module:
    """The network in evaluation mode, as self-play uses it."""
    if isinstance(agent, StructuredNetwork):
        agent = agent.without_averaging().for_many_calls()
    return agent.eval()


@pax.pure
def call_network(
    agent: pax.Module, observations: jax.Array, context: Context | None, with_cells: bool = False
) -> tuple[pax.Module, tuple[jax.Array, jax.Array, Any]]:
    """The agent after the call, with its logits [B, K], float32[B] values and cell logits [B, C].

    The last are None unless they are asked for. For three or more players, the values may be
    [B, P]: the mover's, and then those of the players who follow.
    """
    context = context or Context()
    if isinstance(agent, StructuredNetwork):
        logits, values, cells = agent.in_context(observations, context)
    elif with_cells:
        logits, values, cells = agent.with_cells(observations)
        logits = at_entries(logits, context.actions)
    else:
        logits, values = agent(observations, batched=True)
        logits = at_entries(logits, context.actions)
    forecast = cells.reshape(len(cells), -1) if with_cells else None
    values = values.reshape(-1) if values.size == len(logits) else values
    return agent, (logits, values.astype("float32"), forecast)
