"""What a model's weights themselves say about the network that they belong to."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.game.compiled_game import Enviroment
from paxzero.game.positions import own_features, start_positions
from paxzero.models.building import DEFAULT_AGENT, build, checked_game, game_defaults
from paxzero.storage import files
from paxzero.storage.migrations import EARLIER_DEFAULT_AGENTS, sizes_in
from paxzero.storage.trees import Leaves, find_misfit, named_leaves
from paxzero.storage.weights import describe_weight
from paxzero.study.structure import WEIGHT_NAME, Structure


def agent_of_bare_weights(weights: Leaves, named: ModelOptions) -> tuple[str, dict[str, Any]]:
    """The class and arguments of the agent that is `named`, or of a default one that they fit."""
    if named.agent:
        return named.agent, sizes_in(weights, named.agent) | named.agent_args
    defaults = game_defaults(checked_game(str(named.game), named.game_args)[1])

    def arguments_for(agent: str) -> dict[str, Any]:
        """The game's own are for the network that it names, or for any if it names none."""
        of_the_game = defaults.agent_args if defaults.agent in (None, agent) else {}
        return of_the_game | sizes_in(weights, agent) | named.agent_args

    if WEIGHT_NAME in weights:
        return DEFAULT_AGENT, arguments_for(DEFAULT_AGENT)
    candidates = [a for a in (defaults.agent, *EARLIER_DEFAULT_AGENTS) if a and a != DEFAULT_AGENT]
    for agent in candidates:
        with suppress(UserError):
            network = build(str(named.game), named.game_args, agent, arguments_for(agent))[2]
            if not find_misfit(named_leaves(network), weights, describe_weight):
                return agent, arguments_for(agent)
    # Loading it will say what does not fit.
    return candidates[0], sizes_in(weights, candidates[0]) | named.agent_args


def read_structure(weights: Leaves, source: Path, env: Enviroment) -> Structure:
    """The one that is stored among the weights, if it fits the game as that is now."""
    if WEIGHT_NAME not in weights:
        raise UserError(
            f"{source} does not hold weights for this network: {WEIGHT_NAME} is missing. Check the "
            "game, the agent and their arguments."
        )
    structure = files.parse_record(np.asarray(weights[WEIGHT_NAME]).tobytes(), Structure, source)
    observation = jax.eval_shape(lambda env: env.canonical_observation(), env)
    cells, by_action, parts = jax.eval_shape(lambda: own_features(start_positions(env, 1)))
    board, named = structure.board, structure.named_moves
    facts = {
        "an observation of shape {}": (board.observation_shape, observation.shape),
        "{} actions": (structure.num_actions, env.num_actions()),
        "{} numbers in cell_features": (
            len(board.planes) * board.num_cells - board.num_entries,
            0 if cells is None else cells.size,
        ),
        "{} action_features": (
            len(structure.action_feature_scales),
            0 if by_action is None else by_action.shape[-1],
        ),
        "{} action_parts": (
            named.width if named and not named.tables else 0,
            0 if parts is None else parts.shape[-1],
        ),
    }
    for what, (then, now) in facts.items():
        if then != now:
            raise UserError(
                f"{source} was trained on a game with {what.format(then)}, but "
                f"{type(env).__name__} has {what.format(now)}. Check the game and its arguments, "
                "or train a new model with another --save-path."
            )
    return structure
