"""The recipe: the network's size and the settings, from the measured game, budget and device."""

import math
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.arena.quick_match import pairs_for
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.game_type import GameType
from paxzero.game.networks import StructuredNetwork
from paxzero.study.playouts import GameRunner, decisive_share
from paxzero.study.structure import Structure, parse_structure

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
_MANY_OUTPUTS = 512  # with which a policy costs a search more than a value does
_LISTS_PAY_FROM = 3  # actions for each entry
_LONG_OVER_MEAN = 3
_LEAST_DECISIVE = 1 / 8  # good play wins more often than random play does
_USUAL_MINUTES = 3  # what a run of the default length roughly takes
_LONG_MINUTES = 6
_MINUTES_OF_SIZE_1 = 10  # on a CPU. Shorter runs gain nothing from a smaller network.
_CPUS_FOR_A_GPU = 30
_LARGEST_SIZE = 6
_NETWORK_SECONDS = 40e-6  # of one core, for each simulation, with its share of the learning
_MOST_REUSE = 12
_FIRST_GAMES_END_BY = 1 / 12  # of the budget
_SHARE_FOR_MATCHES = 1 / 20  # of a run's work, for the scores in its log


class GameShape(NamedTuple):
    """What random games show."""

    length: float  # means
    num_legal_actions: float
    is_flat: bool = False  # did a study find no grid of two or more axes?
    game: GameType = GameType()
    num_actions: int = 0
    has_default_network: bool = False
    most_legal_actions: int = 0
    has_named_moves: bool = False
    has_steps: bool = False  # from one cell to another
    decisive_share: float = 1  # of the games, those that were no draw

    @property
    def bits_per_move(self) -> float:
        return math.log2(max(self.num_legal_actions, 2))

    @property
    def bits(self) -> float:
        """Of the number of different games."""
        return self.length * self.bits_per_move

    @property
    def has_many_outputs(self) -> bool:
        """Does the network work out a logit for each of very many actions?"""
        return self.num_actions > _MANY_OUTPUTS and not self.has_named_moves

    @property
    def is_narrow(self) -> bool:
        """Can a short search get past the first move?"""
        return self.num_legal_actions < _FEW_ACTIONS and not self.has_many_outputs


def measure_shape(env: Enviroment, agent: pax.Module) -> GameShape:
    """From the study that the agent is built on, or else from one batch of random games."""
    if isinstance(agent, StructuredNetwork):
        return shape_in(parse_structure(agent.structure_json), env)
    games = GameRunner(env).play_randomly(np.random.default_rng(0))
    legal = games.facts.legal[:-1][games.chosen][:, : env.num_actions()]
    return GameShape(
        len(legal) / games.actions.shape[1],
        legal.sum() / max(len(legal), 1),
        game=game_type(env),
        num_actions=env.num_actions(),
        most_legal_actions=int(legal.sum(1).max(initial=1)),
        decisive_share=max(decisive_share([games]), _LEAST_DECISIVE),
    )


def shape_in(structure: Structure, env: Enviroment) -> GameShape:
    """As a study has found it."""
    cells = structure.action_cells
    return GameShape(
        structure.game_length,
        structure.num_legal_actions,
        is_flat=len(structure.board.grid) < 2,
        game=game_type(env),
        num_actions=env.num_actions(),
        has_default_network=True,
        most_legal_actions=structure.most_legal_actions or env.num_actions(),
        has_named_moves=structure.named_moves is not None,
        has_steps=any(map(all, zip(cells.fills, cells.empties, strict=True))),
        decisive_share=max(structure.decisive_share, _LEAST_DECISIVE),
    )


def size_for(shape: GameShape, minutes: float | None, step_seconds: float = 0) -> float:
    """Each step of size doubles the weights, and ten times the compute earns two steps."""
    if shape.bits <= _SMALL_BITS:
        return 1
    is_on_gpus = jax.default_backend() != "cpu" and not step_seconds
    compute = _worth(minutes, step_seconds) * (
        _CPUS_FOR_A_GPU * jax.device_count() if is_on_gpus else jax.process_count()
    )
    size = 1 + 2 * math.log10(compute / _MINUTES_OF_SIZE_1)
    return float(np.clip(math.floor(2 * size) / 2, 1, _LARGEST_SIZE))


def settings_for(
    shape: GameShape, minutes: float | None, step_seconds: float = 0
) -> dict[str, Any]:
    """Those that differ from the defaults of `TrainSettings`. `step_seconds` is for plain rules."""
    if shape.bits <= _SMALL_BITS:
        is_tiny = shape.bits <= _TINY_BITS and not shape.game.has_chance
        settings: dict[str, Any] = dict(_TINY_GAME if is_tiny else _SMALL_GAME)
    else:
        settings = _search(shape) | _exploration(shape) | _learning(shape, minutes, step_seconds)
        if shape.game.has_chance and not shape.game.is_scored:
            settings |= _WON_BY_SMALL_ODDS
    if shape.game.has_chance or shape.game.is_scored:
        settings["replay_candidates"] = 1  # surprise would favour the lucky and the unlucky
    length = 16 * math.ceil(shape.most_legal_actions / 16 + 0.5)  # with some to spare
    # A game that random play seldom decides drags on long after all that matters is over.
    long_game = _LONG_OVER_MEAN * shape.length * shape.decisive_share**0.75
    settings |= {
        "max_legal_moves": length if 0 < _LISTS_PAY_FROM * length <= shape.num_actions else None,
        "long_game": max(round(long_game), 1),
    }
    return {"eval_interval": _eval_interval(TrainSettings(**settings))} | settings


def _eval_interval(settings: TrainSettings) -> int:
    """Matches come less often where their games are long beside an iteration."""
    of_two_matches = 2 * 2 * pairs_for(settings.num_games) * (settings.long_game or 1)
    positions = settings.num_games * settings.moves_per_round * settings.rounds_per_iteration
    iterations = of_two_matches / (positions * (settings.num_simulations + 1))
    return max(math.ceil(iterations / _SHARE_FOR_MATCHES), settings.eval_interval)


def _search(shape: GameShape) -> dict[str, Any]:
    """Self-play's search, and the targets that it gives."""
    game, is_narrow = shape.game, shape.is_narrow
    if shape.is_flat and not game.is_classic:
        # With the luck cancelled, a return can reach far.
        return {"td_lambda": 0.9} if game.has_chance else {}
    is_wide = shape.num_legal_actions >= _ENOUGH_TO_STAY_SHALLOW
    # The more games are drawn, the less a distant result says of a position.
    drawn = 1 - shape.decisive_share
    td_lambda = min(1 - 3 / max(shape.length, 1), 0.95 - drawn / 8)
    return {
        # With many moves to choose from, more games teach more than a deeper look at each move.
        "num_simulations": 8 if is_narrow else 6,
        "num_considered_actions": 4 if is_narrow else 6,
        "shallow_search": shape.has_many_outputs or (is_wide and game.is_classic),
        # Where most moves go unsearched, the target must keep more of the network's opinion.
        "prior_weight": (0.6 if _is_tuned_for_two(shape) else 0.7) if is_narrow else 0.9,
        # Values spread with the root of the decisive share, and small differences must count.
        "value_scale": round((12 if is_narrow else 16) / math.sqrt(shape.decisive_share)),
        "td_lambda": round(max(td_lambda, 0.75), 2),
        "hindsight": 0.5 if game.is_classic else 0,
    }


def _exploration(shape: GameShape) -> dict[str, Any]:
    """Where self-play's games begin, and where they leave the search's line."""
    has_varied_openings = _is_tuned_for_two(shape) and shape.is_narrow
    settings = {
        "opening_moves": round(min(_OPENING_BITS / shape.bits_per_move, shape.length / 2)),
        "varied_openings": has_varied_openings,
        "opening_exploration": 0.9 if has_varied_openings else 0.75,
        "exploration": 0.05,
        "exploration_sharpness": 0.2,
        "branching": 0.85 if shape.game.is_classic else 0,
        # Where pieces move, a novice's counts are ones that self-play fights over anyway.
        "sparring": shape.game.is_classic and not (shape.has_named_moves or shape.has_steps),
    }
    if shape.game.num_players == 1:  # whose long games end with their first blunder
        settings |= {"exploration": round(min(0.25 / shape.length, 0.05), 4), "eval_interval": 1000}
    return settings


def _learning(shape: GameShape, minutes: float | None, step_seconds: float) -> dict[str, Any]:
    """How much is played at once, and how it is learned from."""
    worth, is_narrow = _worth(minutes, step_seconds), shape.is_narrow
    is_long, is_deep = worth >= _LONG_MINUTES, is_narrow and _is_tuned_for_two(shape)
    reuse = 2.5 if shape.has_many_outputs or is_deep else 2 if is_narrow else 1.5
    rate, decay = ((0.006, 0.08) if is_deep else (0.008, 0.05)) if is_long else (0.01, 0.1)
    remembered = worth * (24_000 if is_narrow else 12_000)
    num_games = _num_games(shape, minutes, step_seconds)
    return {
        "num_iterations": 30,
        "rounds_per_iteration": 48 if is_long else 24,
        "num_games": num_games,
        "moves_per_round": min(2048 // num_games, 8),
        # A short run changes too fast for old moves to be worth much.
        "replay_size": 2 ** int(np.clip(round(math.log2(remembered)), 14, 18)),
        "batch_size": 1024 if is_long and is_narrow else 512,
        # As many learning steps as one core can take while another core runs self-play
        "sample_reuse": round(min(reuse * math.sqrt(_slowdown(step_seconds)), _MOST_REUSE), 1),
        "learning_rate": rate,
        "weight_decay": decay,
        "value_loss": "cross_entropy" if _is_tuned_for_two(shape) else "squared",
    }


def _num_games(shape: GameShape, minutes: float | None, step_seconds: float) -> int:
    """More share the cost of a call to the host, but nothing is learned until the first end."""
    if not step_seconds:
        return 256
    seconds_each = shape.length * 4 * (step_seconds + _NETWORK_SECONDS / 4)  # on two cores
    affordable = _FIRST_GAMES_END_BY * 60 * (minutes or _USUAL_MINUTES) / seconds_each
    return 2 ** int(np.clip(math.log2(affordable), 5, 9))


def _is_tuned_for_two(shape: GameShape) -> bool:
    """Another network's value may not come from a tanh, which the cross-entropy needs."""
    return shape.game.is_classic and shape.has_default_network


def _slowdown(step_seconds: float) -> float:
    return 1 + step_seconds / _NETWORK_SECONDS


def _worth(minutes: float | None, step_seconds: float) -> float:
    """In minutes with compiled rules. Slow ones give fewer positions, each learned more often."""
    return (minutes or _USUAL_MINUTES) / math.sqrt(_slowdown(step_seconds))
