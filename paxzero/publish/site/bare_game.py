"""A compiled game without its drawing code, which a page can play without the game's source."""

import functools
from collections.abc import Callable
from typing import Any

import jax

from paxzero.game.compiled_game import WIN_OR_LOSE_MARK, Enviroment, has_hook
from paxzero.publish.in_page.bare_game import ARRAYS, CONSTANTS, bare_class

_LEFT_BEHIND = (
    *("parse_action", "format_action", "format_outcome", "render", "board_view"),
    *("commentary", "effect_of", "remarks", "with_turn_handed_over", "with_position"),
)


class Bare:
    """Marks the class of such a game."""

    original: Callable[[], Enviroment]


def without_drawing_code(env: Enviroment) -> Enviroment:
    """The same rules and state, in a subclass."""
    members = {name: getattr(Enviroment, name, None) for name in _LEFT_BEHIND}
    members |= {"original": staticmethod(lambda: env), "SHOWS_ITS_ARRAYS": False}
    kind: Any = type(env)
    bare = object.__new__(type(kind)(kind.__name__, (Bare, kind), members))
    vars(bare).update(vars(env))
    return bare


def reduce_class(kind: type[Bare]) -> tuple[Any, ...]:
    """For pickle."""
    has = functools.partial(has_hook, kind.original())
    constants = {name: getattr(kind.original(), name)() for name in filter(has, CONSTANTS)}
    return bare_class, (kind.__name__, constants, list(filter(has, ARRAYS)))


def reduce_game(env: Bare) -> tuple[Any, ...]:
    """Likewise."""
    marks = {name: value for name, value in vars(env).items() if name == WIN_OR_LOSE_MARK}
    return object.__new__, (type(env),), {"leaves": jax.tree.leaves(env), **marks}
