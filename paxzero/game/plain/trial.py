"""A few random games by plain rules, which show how to copy them and what each method costs."""

import time
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.module_state import ModuleState
from paxzero.game.plain import copying
from paxzero.game.plain.errors import explain
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.watchdog import Watched
from paxzero.game.plain_game import NUMERIC_HOOKS

_MOST_MOVES = 60
_NUM_LINES = _NUM_TIMINGS = 3
# A user's own copy may be wrong on a rare line, so it must cut a move's time to this share.
_TIME_SHARE_FOR_OWN_COPY = 0.75
# What the methods of a `NumberedGame` spend their time on
_IN_NATURAL_RULES = {
    **dict.fromkeys(("result", "current_player", "legal_actions"), "legal_moves and result"),
    **dict.fromkeys(("observation", "action_parts"), "reading the object"),
}


class Line(NamedTuple):
    """A game that was played on one object, with no copy made."""

    actions: list[int]
    descriptions: list[bytes]  # of the start, and after each action


class Costs(NamedTuple):
    """Of one move in a search."""

    way_to_copy: str  # one of `copying.WAYS`
    seconds: dict[str, float]  # by method, and for "copying"


def random_line(rules: Rules, seed: int, most_moves: int = _MOST_MOVES) -> Line:
    """To the game's end, or for `most_moves`."""
    generator, actions = np.random.default_rng(seed), list[int]()
    try:
        with Watched(rules.name, lambda: actions):
            game = rules.new_game()
            descriptions = [rules.describe(game)]
            while len(actions) < most_moves and len(choices := rules.choices(descriptions[-1])):
                actions.append(int(generator.choice(choices)))
                game.play(actions[-1])
                descriptions.append(rules.describe(game))
    except Exception as error:
        raise explain(error, rules.name, actions) from None
    return Line(actions, descriptions)


def warm_up(rules: Rules) -> ModuleState:
    """The module state after some games, when it has the objects that are made on first use."""
    for seed in range(_NUM_LINES):
        random_line(rules, seed)
    return ModuleState(rules.game_class)


def try_rules(rules: Rules, max_num_steps: int) -> Costs:
    """Raises UserError if the rules fail, or if new games do not all start alike."""
    starts = {random_line(rules, 0, most_moves=0).descriptions[0] for _ in range(4)}
    if len(starts) > 1:
        raise UserError(
            f"New games of {rules.name} do not all start alike. Its __init__ must always make the "
            "same position, and draw nothing at random. A random start is a move of chance: "
            f"see {'self.chance' if rules.encoding else 'chance_probabilities'}."
        )
    lines = (random_line(rules, seed) for seed in range(_NUM_LINES))
    line = max(lines, key=lambda line: len(line.actions))  # a trained agent's games are long
    try:
        starts_alike = rules.describe(rules.new_game()) in starts
    except Exception:
        starts_alike = False
    if not starts_alike:
        raise UserError(
            f"Playing one game of {rules.name} changes the start of the next, so they share state: "
            "a class attribute, a global or a default argument. Make it anew in __init__."
        )
    state = ModuleState(rules.game_class)
    with Watched(rules.name, lambda: line.actions):
        timings = [_time_methods(rules, line) for _ in range(_NUM_TIMINGS)]
        seconds = {method: min(timing[method] for timing in timings) for method in timings[0]}
        way, seconds["copying"] = _choose_way_to_copy(
            rules, line, state.objects, seconds, max_num_steps <= _MOST_MOVES
        )
    count = max(len(line.actions), 1)
    parts: dict[str, float] = defaultdict(float)
    for name, total in seconds.items():
        parts[_IN_NATURAL_RULES.get(name, name) if rules.encoding else name] += total / count
    return Costs(way, dict(parts))


def _choose_way_to_copy(
    rules: Rules,
    line: Line,
    shared: Mapping[int, object],
    by_method: Mapping[str, float],
    is_short: bool,
) -> tuple[str, float]:
    """One that is true on this line, with its seconds. `by_method` has all other seconds."""
    other_seconds = sum(by_method.values())

    def seconds_by(way: str) -> float:
        """A copy may put its work off until the move, so the two are timed together."""
        copier = copying.Copier(way, rules.new_game, shared)
        both = min(_time_copies(rules, line, copier) for _ in range(2))
        return max(both - by_method.get("play", 0), 0)

    seconds = {copying.CLONING: seconds_by(copying.CLONING)}
    if copying.has_own_copy(rules.new_game()):
        own = seconds_by(copying.OWN_COPY)
        if other_seconds + own < _TIME_SHARE_FOR_OWN_COPY * (
            other_seconds + seconds[copying.CLONING]
        ):
            seconds[copying.OWN_COPY] = own
    # A replay takes ever longer, and trained games can be far longer than random ones.
    if is_short or min(seconds.values()) == np.inf:
        seconds[copying.REPLAY] = seconds_by(copying.REPLAY)
    way = min(seconds, key=lambda way: (seconds[way], way != copying.REPLAY))
    return way, seconds[way] if seconds[way] < np.inf else 0


def _time_copies(rules: Rules, line: Line, copier: copying.Copier) -> float:
    """The seconds to make each of the line's moves on a copy. Infinite if a copy is not true."""
    game, watch = rules.new_game(), _Stopwatch()
    try:
        for ply, action in enumerate(line.actions):
            original = game
            with watch(copier.way):
                game = copier.copy(game, line.actions[:ply])
                game.play(action)
            if [rules.describe(original), rules.describe(game)] != line.descriptions[ply : ply + 2]:
                return np.inf
    except Exception:
        return np.inf
    return watch.seconds[copier.way]


def _time_methods(rules: Rules, line: Line) -> dict[str, float]:
    game, watch = rules.new_game(), _Stopwatch()
    numeric = ["observation", *(hook for hook in NUMERIC_HOOKS if hook in rules.hooks)]
    try:
        for action, description in zip(line.actions, line.descriptions, strict=False):
            if rules.read(description)["legal"].any():
                with watch("legal_actions"):
                    list(game.legal_actions())
            with watch("play"):
                game.play(action)
            for method in ("result", "current_player"):
                with watch(method):
                    getattr(game, method)()
            for method in numeric:
                with watch(method):
                    np.asarray(getattr(game, method)(), np.float32)
    except Exception:
        pass  # the line does not replay, which the checker explains
    return watch.seconds


class _Stopwatch:
    """Adds up the time spent in blocks, by name."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    def __call__(self, name: str) -> Self:
        self._name = name
        return self

    def __enter__(self) -> None:
        self._began = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds[self._name] += time.perf_counter() - self._began
