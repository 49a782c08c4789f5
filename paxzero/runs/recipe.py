"""The one rule that chooses training settings from a game's measured shape and the budget."""

import math
from typing import Any, NamedTuple

import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.game_type import GameType
from paxzero.game.networks import StructuredNetwork
from paxzero.study.playouts import GameRunner
from paxzero.study.structure import parse_structure

# A small game can afford to be explored almost at random, which reaches the positions that good
# play never would.
_SMALL_GAME = {
    "num_iterations": 15,
    "num_games": 256,
    "moves_per_round": 8,
    "rounds_per_iteration": 8,
    "replay_size": 16384,
    "batch_size": 512,
    "num_simulations": 12,
    "num_considered_actions": 12,
    "opening_exploration": 0.9,
    "exploration": 0.5,
    "exploration_sharpness": 0,
}
_TINY_GAME = {
    **_SMALL_GAME,
    "num_iterations": 6,
    "num_games": 64,
    "rounds_per_iteration": 4,
    "replay_size": 2048,
    "batch_size": 256,
}
# These keep the `TrainSettings` defaults where a game with no grid has chance, scores, or other
# than two players.
_LEFT_ALONE_WITHOUT_A_GRID = (
    *("num_simulations", "num_considered_actions", "shallow_search"),
    *("prior_weight", "value_scale", "td_lambda"),
)
# With dice, one move changes the odds but little, and games differ without much exploration.
_WON_BY_SMALL_ODDS = {
    "value_scale": 40,
    "num_considered_actions": 8,
    "shallow_search": False,
    "learning_rate": 0.004,
    "opening_moves": 8,
    "exploration": 0.02,
}
_TINY_BITS, _SMALL_BITS = 8, 28
_OPENING_BITS = 28  # the opening lasts until about 2**28 different lines of play are possible
_FEW_ACTIONS = 7.5  # that are legal
_ENOUGH_TO_STAY_SHALLOW = 12  # legal actions, with which the simulations seldom run out of moves
_MANY_ACTIONS = 512  # legal or not, with which a policy costs a search more than a value does
_USUAL_MINUTES = 3  # what a run of the default length roughly takes
_LONG_MINUTES = 6
_NETWORK_SECONDS = 40e-6  # of one core, for each simulation, with its share of the learning
_MOST_REUSE = 12


class GameShape(NamedTuple):
    """Means over random games."""

    length: float
    num_legal_actions: float
    is_flat: bool = False  # did a study find no grid of two or more axes?
    game: GameType = GameType()
    num_actions: int = 0
    has_default_network: bool = False
    most_legal_actions: int = 0


def measure_shape(env: Enviroment, agent: pax.Module) -> GameShape:
    """From the study that the agent is built on, or else from one batch of random games."""
    if isinstance(agent, StructuredNetwork):
        structure = parse_structure(agent.structure_json)
        is_flat = len(structure.board.grid) < 2
        return GameShape(
            structure.game_length,
            structure.num_legal_actions,
            is_flat,
            game_type(env),
            env.num_actions(),
            has_default_network=True,
            most_legal_actions=structure.most_legal_actions or env.num_actions(),
        )
    games = GameRunner(env).play_randomly(np.random.default_rng(0))
    legal = games.facts.legal[:-1][games.chosen][:, : env.num_actions()]
    length, num_legal_actions = (
        len(legal) / games.actions.shape[1],
        legal.sum() / max(len(legal), 1),
    )
    return GameShape(
        length,
        num_legal_actions,
        game=game_type(env),
        num_actions=env.num_actions(),
        most_legal_actions=int(legal.sum(1).max(initial=1)),
    )


def settings_for(
    shape: GameShape, minutes: float | None, step_seconds: float = 0
) -> dict[str, Any]:
    """Those that differ from the defaults of `TrainSettings`. `step_seconds` is for plain rules."""
    bits_per_move = math.log2(max(shape.num_legal_actions, 2))
    bits = shape.length * bits_per_move  # of the number of different games
    if bits <= _SMALL_BITS:
        is_tiny = bits <= _TINY_BITS and not shape.game.has_chance
        return (_TINY_GAME if is_tiny else _SMALL_GAME) | _for_its_type(shape.game)
    # Slow rules give fewer positions, so each is learned from more often.
    slowdown = 1 + step_seconds / _NETWORK_SECONDS
    worth = (minutes or _USUAL_MINUTES) / math.sqrt(slowdown)  # in minutes with compiled rules
    is_long, has_many = worth >= _LONG_MINUTES, shape.num_actions > _MANY_ACTIONS
    is_narrow = shape.num_legal_actions < _FEW_ACTIONS and not has_many
    is_wide = shape.num_legal_actions >= _ENOUGH_TO_STAY_SHALLOW
    is_default_for_two = shape.game.is_classic and shape.has_default_network
    reuse = 2.5 if has_many or (is_narrow and is_default_for_two) else 2 if is_narrow else 1.5
    remembered = worth * (24_000 if is_narrow else 12_000)
    # A larger batch shares the cost of a call to the host. A smaller one finishes games sooner.
    num_games = 256 if not step_seconds else 512 if slowdown < 8 else 64
    settings = {
        "num_iterations": 30,
        "rounds_per_iteration": 48 if is_long else 24,
        "num_games": num_games,
        "moves_per_round": min(2048 // num_games, 8),
        # With many moves to choose from, more games teach more than a deeper look at each move.
        "num_simulations": 8 if is_narrow else 6,
        "num_considered_actions": 4 if is_narrow else 6,
        "shallow_search": has_many or (is_wide and shape.game.is_classic),
        # Most of them go unsearched too, so the target has to keep more of the network's opinion.
        "prior_weight": 0.7 if is_narrow else 0.9,
        "value_scale": 12 if is_narrow else 16,
        "opening_moves": round(min(_OPENING_BITS / bits_per_move, shape.length / 2)),
        "opening_exploration": 0.75,
        "exploration": 0.05,
        "exploration_sharpness": 0.2,
        "td_lambda": round(min(max(1 - 3 / max(shape.length, 1), 0.75), 0.95), 2),
        # A short run changes too fast for old moves to be worth much.
        "replay_size": 2 ** int(np.clip(round(math.log2(remembered)), 14, 18)),
        "batch_size": 1024 if is_long and is_narrow else 512,
        # As many learning steps as one core can take while another core runs self-play
        "sample_reuse": round(min(reuse * math.sqrt(slowdown), _MOST_REUSE), 1),
        "learning_rate": 0.008 if is_long else 0.01,
        "weight_decay": 0.05 if is_long else 0.1,
    }
    if shape.game.is_classic:
        settings |= {"branching": 0.85, "hindsight": 0.5, "sparring": True}
    if is_default_for_two:  # another network's value may not come from a tanh
        settings["value_loss"] = "cross_entropy"
    if is_default_for_two and is_narrow:
        settings |= {"varied_openings": True, "opening_exploration": 0.9, "prior_weight": 0.6}
        settings |= {"learning_rate": 0.006, "weight_decay": 0.08} if is_long else {}
    left_alone = _LEFT_ALONE_WITHOUT_A_GRID if shape.is_flat and not shape.game.is_classic else ()
    settings = {name: value for name, value in settings.items() if name not in left_alone}
    if shape.game.has_chance:
        settings.setdefault("td_lambda", 0.9)  # with the luck cancelled, a return can reach far
        settings |= {} if shape.game.is_scored else _WON_BY_SMALL_ODDS
    if shape.game.num_players == 1:  # whose long games end with their first blunder
        settings |= {"exploration": round(min(0.25 / shape.length, 0.05), 4), "eval_interval": 1000}
    return settings | _for_its_type(shape.game)


def _for_its_type(game: GameType) -> dict[str, Any]:
    # Picking examples by their surprise would favour the lucky and the unlucky ones.
    return {"replay_candidates": 1} if game.has_chance or game.is_scored else {}
