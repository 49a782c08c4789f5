"""The checks on what only plain rules can get wrong: shared state, side effects and dice."""

import functools
import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from paxzero.checker.findings import HOW_TO_CALL_CHANCE, HOW_TO_DECLARE_CHANCE, Finding, Rule
from paxzero.game.plain import copying
from paxzero.game.plain.errors import explain
from paxzero.game.plain.host import Host
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.trial import Line, random_line
from paxzero.game.plain.watchdog import Watched
from paxzero.game.plain_game import NUMERIC_HOOKS, PlainGame

_POSITIONS_A_GAME = 4  # at which every method is tried against every other
_REPLAYS_WITH_DICE = 20  # since one may come out alike by luck
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def check_plain_rules(host: Host, num_games: int, seed: int) -> Iterator[Finding]:
    """Stops at the first fault, since it would make the later checks meaningless."""
    rules, uses_global_dice = host.rules, False
    for game in range(num_games):
        before, line = _global_dice(), random_line(rules, seed + game)
        uses_global_dice |= _global_dice() != before
        try:
            with Watched(rules.name, line.actions.copy):
                finding = (
                    _check_chance(rules, line, uses_global_dice)
                    or _check_side_effects(host, line)
                    or _check_copy(rules, line)
                )
        except Exception as error:
            raise explain(error, rules.name, line.actions) from None
        if finding:
            yield finding
            return
    if uses_global_dice:  # a warning, so it waits until no fault has turned up
        detail = f"The rules call random or numpy.random. {_advice_on_chance(rules)}"
        yield Finding(Rule.NO_CHANCE, detail, severity="warning")


def _advice_on_chance(rules: Rules) -> str:
    return HOW_TO_CALL_CHANCE if rules.encoding else HOW_TO_DECLARE_CHANCE


def _global_dice() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _check_chance(rules: Rules, line: Line, uses_global_dice: bool) -> Finding | None:
    game = rules.new_game()
    if names := [n for n, v in getattr(game, "__dict__", {}).items() if isinstance(v, _GENERATORS)]:
        detail = (
            f"self.{names[0]} is a random generator. The search copies it, so it knows every draw "
            f"beforehand. {_advice_on_chance(rules)}"
        )
        return Finding(Rule.NO_CHANCE, detail)
    cause = ", and the rules call random or numpy.random" * uses_global_dice
    detail = f"The same moves lead to different positions{cause}. {_advice_on_chance(rules)}"
    for _ in range(_REPLAYS_WITH_DICE if uses_global_dice else 1):
        game = rules.new_game()
        for ply, description in enumerate(line.descriptions):
            if rules.describe(game) != description:
                return Finding(Rule.NO_CHANCE, detail, tuple(line.actions[:ply]))
            if ply < len(line.actions):
                game.play(line.actions[ply])
    return None


def _check_side_effects(host: Host, line: Line) -> Finding | None:
    """A method may keep notes, as long as no later answer depends on whether it was called."""
    rules = host.rules
    for ply in range(len(line.actions) - 1, -1, -1 - len(line.actions) // _POSITIONS_A_GAME)[::-1]:
        actions = line.actions[:ply]
        game = copying.replay(rules.new_game, actions)
        maker = functools.partial(host.copier(rules.new_game).copy, game, actions)
        for then in (line.actions[ply:ply], line.actions[ply : ply + 1]):
            for asked in _methods_to_ask(rules, line.descriptions[ply + len(then)]):
                right = _answer(maker, None, then, asked)
                for called in _methods_to_ask(rules, line.descriptions[ply]):
                    if _answer(maker, called, then, asked) != right:
                        detail = (
                            f"After a call to {called}, {asked} gives another answer"
                            f"{' on the next move' * len(then)}. Only play may change the game."
                        )
                        return Finding(Rule.NO_SIDE_EFFECTS, detail, tuple(actions))
    return None


def _methods_to_ask(rules: Rules, description: bytes) -> list[str]:
    """Those that the engine calls in this position."""
    fields, methods = rules.read(description), ["result", "current_player", "observation"]
    methods += ["legal_actions"] * bool(fields["legal"].any())
    methods += ["chance_probabilities"] * bool(rules.num_outcomes and not fields["is_over"])
    return methods + [hook for hook in NUMERIC_HOOKS if hook in rules.hooks]


def _answer(maker: copying.Maker, called: str | None, then: Sequence[int], asked: str) -> Any:
    """What the method `asked` gives, after one was `called` and `then` some actions played."""

    def ask(method: str) -> Any:
        answer: Callable[[], Any] = getattr(game, method)
        return sorted(answer()) if method == "legal_actions" else repr(np.ravel(answer()).tolist())

    game = maker()
    if called:
        ask(called)
    for action in then:
        game.play(action)
    return ask(asked)


def _check_copy(rules: Rules, line: Line) -> Finding | None:
    game: PlainGame = rules.new_game()
    for ply, action in enumerate(line.actions if copying.has_own_copy(game) else ()):
        copied = game.copy()
        if not isinstance(copied, type(game)) or rules.describe(copied) != line.descriptions[ply]:
            detail = "copy does not give a game in the same position. Copy every attribute."
            return Finding(Rule.COPY, detail, tuple(line.actions[:ply]))
        copied.play(action)
        if rules.describe(game) != line.descriptions[ply]:
            detail = (
                "The last move was played on a copy, and changed the original too. Copy each list, "
                "dict and array that a move changes, and the lists inside lists."
            )
            return Finding(Rule.COPY, detail, tuple(line.actions[: ply + 1]))
        if rules.describe(game := copied) != line.descriptions[ply + 1]:
            detail = "The last move does something else on a copy. Copy every attribute."
            return Finding(Rule.COPY, detail, tuple(line.actions[: ply + 1]))
    return None
