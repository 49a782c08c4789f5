"""How long an OpenSpiel game can last and what it can pay. What it declares is often wrong."""

import random
from typing import Any, NamedTuple

_MOST_GAMES, _MOST_MOVES = 64, 10_000  # of random play, in all
_MARGIN = 3  # over the longest random game
_MOST_SPARE_MOVES = 256  # over the declared length, which may forget a move such as Hex's swap
_LARGEST_CAP = 100_000  # that the engine takes
_LARGEST_POWER = 18  # no tile of 2048 can reach 2 to this power


class Limits(NamedTuple):
    """As the methods of a plain game give them."""

    max_num_steps: int
    return_range: tuple[float, float]
    num_outcomes: int


_known: dict[tuple[type, str], Limits] = {}


def true_limits(game: Any) -> Limits:
    """The declared ones with their known errors corrected, and room for what random play does."""
    key = type(game), str(game)
    if key not in _known:
        longest, returns, num_outcomes = _play_randomly(game)
        declared, *ends = _corrected(game)
        cap = max(declared + min(declared, _MOST_SPARE_MOVES), _MARGIN * longest)
        returns += ends
        _known[key] = Limits(min(cap, _LARGEST_CAP), (min(returns), max(returns)), num_outcomes)
    return _known[key]


def first_version_s_limits(game: Any) -> Limits:
    """Those that models with `adapter_version` 1 were trained with."""
    num_outcomes = game.max_chance_outcomes()
    cap = min(game.max_game_length(), 1024) * (4 if num_outcomes else 1)
    return Limits(cap, (game.min_utility(), game.max_utility()), num_outcomes)


def _corrected(game: Any) -> tuple[int, float, float]:
    """The declared number of moves, with those of chance, and the lowest and highest return."""
    length, others = game.max_move_number(), game.num_players() - 1
    match game.get_type().short_name:
        case "2048":
            # Only the very tile ends it. Until then each of 16 is at most half as large, and
            # making one of 2**n scores up to (n - 1) * 2**n. Each move adds at least 2.
            goal = game.get_parameters()["max_tile"]
            power = next((n for n in range(2, _LARGEST_POWER) if 2**n == goal), _LARGEST_POWER)
            return 8 * 2**power, 0.0, 8.0 * (power - 1) * 2**power
        case "maedn":  # it declares what four players can get
            return length, -1.0, float(others)
        case "pig":  # the losers share -1
            return length, -1 / others, 1.0
    return length, game.min_utility(), game.max_utility()


def _play_randomly(game: Any) -> tuple[int, list[float], int]:
    """The length of the longest game that ended, all returns, and the number of outcomes."""
    dice, moves_left = random.Random(0), _MOST_MOVES
    longest, returns, num_outcomes = 0, list[float](), game.max_chance_outcomes()
    for _ in range(_MOST_GAMES):
        state = game.new_initial_state()
        while moves_left and not state.is_terminal() and (legal := state.legal_actions()):
            if state.is_chance_node():
                num_outcomes = max(num_outcomes, max(legal) + 1)
            state.apply_action(legal[int(dice.random() * len(legal))])
            moves_left -= 1
        if state.is_terminal():
            longest = max(longest, len(state.history()))
            returns += state.returns()
    return longest, returns, num_outcomes
