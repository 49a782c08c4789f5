"""Finds the line in which natural rules draw at random by themselves, and says what to write."""

import ast
import linecache
import pickle
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.natural.values import attributes
from paxzero.game.plain.errors import is_of_the_engine

GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_A_DECK = (
    "Leave the cards in any order, and draw each one when it is turned up:\n"
    "    card = self.chance({deck})\n    {deck}.remove(card)"
)


class _Found(BaseException):
    pass


def states_of(generators: Iterable[Any]) -> bytes:
    """Of the global generators and of these. A draw changes it."""
    own = [each for each in generators if not isinstance(each, random.SystemRandom)]
    return pickle.dumps((random.getstate(), np.random.get_state(), own))


def refuse_own_dice(name: str, play: Callable[[], object], generators: list[Any]) -> None:
    """Raises UserError if `play` draws from one of the `generators`, or from the game's own."""
    known, seen = {id(each): each for each in generators}, {"states": states_of(generators)}
    place: list[Any] = []  # the file and line that ran last

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        file = frame.f_code.co_filename
        if is_of_the_engine(file) or frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
            return None
        if place and states_of(known.values()) != seen["states"]:
            raise _Found
        held = [*frame.f_locals.values(), *attributes(frame.f_locals.get("self")).values()]
        known.update({id(each): each for each in held if isinstance(each, GENERATORS)})
        seen["states"] = states_of(known.values())
        caller = frame.f_back if event == "return" and frame.f_back else frame
        place[:] = caller.f_code.co_filename, caller.f_lineno
        return trace

    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        play()
    except _Found:
        file, number = place
        line = linecache.getline(file, number).strip()
        raise UserError(
            f"{name} draws at random by itself, so a search cannot know the odds. In {file}, line "
            f"{number}:\n    {line}\n{_advice(line)}"
        ) from None
    finally:
        sys.settrace(tracer)


_LIBRARIES = ("random", "numpy", "contextlib", "copy", "pickle", "enum", "abc", "re")


def _advice(line: str) -> str:
    for statement in (line, f"{line} pass"):
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse(statement)):
                if advice := _rewritten(node, statement):
                    return advice.removesuffix(" pass")
    return (
        "Call self.chance(options) instead. It returns one of a sequence, or a key of a dict of "
        "weights, as in self.chance({True: 0.1, False: 0.9})."
    )


def _rewritten(node: ast.AST, line: str) -> str | None:
    """The advice for one call in the line, if it is a known way to draw."""
    match node:
        case ast.Compare(ast.Call(ast.Attribute(attr="random" | "rand"), []), [ast.Lt()], [odds]):
            options = "{{True: {0}, False: 1 - {0}}}".format(ast.unparse(odds))
        case ast.Call(ast.Attribute(attr=called) | ast.Name(id=called), [first, *rest], []):
            given = ", ".join(map(ast.unparse, [first, *rest]))
            if called in ("shuffle", "sample", "permutation"):
                return _A_DECK.format(deck=ast.unparse(first))
            if called == "choice" and not rest:
                options = given
            elif called in ("randint", "randrange", "integers"):
                includes_the_end = called == "randint" and not ast.unparse(node).startswith("n")
                options = f"range({given}{' + 1' * includes_the_end})"
            else:
                return None
        case _:
            return None
    written = ast.get_source_segment(line, node) or ""
    return f"Write instead:\n    {line.replace(written, f'self.chance({options})')}"
