"""A plain game as an `Enviroment`, whose `step` asks the host. The engine needs nothing else."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.callbacks import call_back
from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import call_with_those_it_takes
from paxzero.game.compiled_game import Enviroment
from paxzero.game.functional import select_tree
from paxzero.game.natural.encoding import Encoding
from paxzero.game.natural.numbered import NumberedGame
from paxzero.game.plain.audit import actions_of
from paxzero.game.plain.host import START, UNWANTED, Host
from paxzero.game.plain.positions import action_dtype
from paxzero.game.plain.watchdog import Watched
from paxzero.game.plain_game import NUMERIC_HOOKS, PlainGame


class HostedGame(Enviroment):
    """Its state is the actions so far, with what the rules said of the position after them.

    An illegal action changes nothing, and costs the rules no time.
    """

    RULES_RUN_ON_THE_HOST = True
    host: ClassVar[Host]

    origin: jax.Array  # int32, as `Host` numbers them
    actions: jax.Array  # int[max_num_steps], filled up with -1
    facts: dict[str, jax.Array]  # the fields of `Rules.layout`

    def __init__(self, game: PlainGame | None = None, name: str | None = None) -> None:
        """At the start, or in the position of `game`. A `name` is for `Host.adopt`."""
        super().__init__()
        self._begin(START if game is None else self.host.adopt(game, name))

    def reset(self) -> None:
        self._begin(START)

    def _begin(self, origin: int) -> None:
        actions = np.full(self.max_num_steps(), -1, action_dtype(self.host.rules))
        facts = _describe(self.host, np.array(origin, np.int32), actions)
        facts["player"] = np.array(facts["player"].clip(0))
        self.origin, self.actions, self.facts = jax.device_put((np.int32(origin), actions, facts))

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        before, length = self.facts, (self.actions >= 0).sum()
        is_legal = _entry(before["legal"], action)
        if "chance_probabilities" in before:
            is_legal |= _entry(before["chance_probabilities"] > 0, action)
        is_legal &= length < self.max_num_steps()
        is_next = is_legal & (np.arange(self.max_num_steps()) == length)
        self.actions = jnp.where(is_next, jnp.asarray(action, self.actions.dtype), self.actions)
        origin = jnp.where(is_legal, self.origin, UNWANTED)
        after = call_back(functools.partial(_describe, self.host), before, origin, self.actions)
        after["is_over"] |= jnp.isnan(after["results"][0])  # the rules have failed
        mover, game = before["player"], self.host.rules.game_type
        unnamed = (mover + after["is_over"].astype(mover.dtype)) % game.num_players
        after["player"] = jnp.where(after["player"] < 0, unnamed, after["player"])
        self.facts = select_tree(is_legal, after, before)
        results = jnp.where(is_legal & after["is_over"], after["results"] - self.even_result(), 0)
        return self, results if game.value_shape else results[mover]

    def even_result(self) -> float:
        """What `step` takes off each result, so that two players' results add up to 0."""
        game = self.host.rules.game_type
        return (game.lowest + game.highest) / 2 if game.num_players == 2 else 0

    def num_players(self) -> int:
        return self.host.rules.game_type.num_players

    def return_range(self) -> tuple[float, float]:
        game = self.host.rules.game_type
        return game.lowest - self.even_result(), game.highest - self.even_result()

    def is_terminated(self) -> jax.Array:
        return self.facts["is_over"]

    def current_player(self) -> jax.Array:
        return self.facts["player"].astype(jnp.int32)

    def observation(self) -> jax.Array:
        return self.facts["observation"]

    def canonical_observation(self) -> jax.Array:
        return self.facts["observation"]

    def num_actions(self) -> int:
        return self.host.rules.num_actions

    def max_num_steps(self) -> int:
        return self.host.max_num_steps

    def invalid_actions(self) -> jax.Array:
        return ~self.facts["legal"]

    def plain_game(self) -> Any:
        """A new object of the user's own class, in this position."""
        game = self.hosted_object()
        return game.own_game() if isinstance(game, NumberedGame) else game

    def hosted_object(self) -> Any:
        """The same, but for natural rules the `NumberedGame` that holds it."""
        return self.host.game_at(int(self.origin), np.asarray(self.actions))


def host_game(
    game_class: type, arguments: Mapping[str, Any], encoding: Encoding | None = None
) -> HostedGame:
    """At its start. Games with the same class, arguments and globals share compiled programs."""
    made = _classes_made(game_class, json.dumps(arguments, sort_keys=True))
    if any(each.host.changed_variables() for each in made.values()):
        made.clear()
    key = encoding.to_json() if encoding else None
    if key not in made:
        host = Host(game_class, json.loads(json.dumps(arguments)), encoding)
        found = host.rules.encoding
        made[key] = made.setdefault(found.to_json() if found else None, hosted_class(host))
    return made[key]()


@functools.lru_cache(maxsize=16)
def _classes_made(_game_class: type, _arguments: str) -> dict[str | None, type[HostedGame]]:
    """A place for them by their encoding, which is empty at first."""
    return {}


def hosted_class(host: Host) -> type[HostedGame]:
    """It has the name of the user's class, and the same optional methods."""
    game_class = host.rules.game_class
    methods = {hook: _forwarded(hook) for hook in host.rules.hooks}
    if host.rules.num_outcomes:
        methods["chance_probabilities"] = lambda env: env.facts["chance_probabilities"]
    if "render" in methods or game_class.__str__ is not object.__str__:
        methods["render"] = _render
    if "symmetries" in methods:  # which does not depend on the position, and is called often
        methods["symmetries"] = staticmethod(getattr(host.rules.new_game(), "symmetries"))  # noqa: B009
    return type(game_class.__name__, (HostedGame,), {"host": host, **methods})


def _entry(mask: jax.Array, index: jax.Array) -> jax.Array:
    return mask.at[index].get(mode="fill", fill_value=False, wrap_negative_indices=False)


def _forwarded(hook: str) -> Callable[..., Any]:
    if hook == "risky_actions":
        return lambda env: env.facts[hook] != 0
    if hook in NUMERIC_HOOKS:
        return lambda env: env.facts[hook]

    def ask(env: HostedGame, *arguments: Any) -> Any:
        with _watched(env):
            return getattr(env.hosted_object(), hook)(*arguments)

    return ask


def _watched(env: HostedGame) -> Watched:
    return Watched(env.host.rules.name, lambda: actions_of(np.asarray(env.actions)))


def _render(env: HostedGame, last_action: int | None = None, seat: int = 0) -> str:
    game = env.hosted_object()
    with _watched(env):
        if not hasattr(game, "render"):
            return str(game)
        return call_with_those_it_takes(game.render, last_action=last_action, seat=seat)


def _describe(host: Host, origins: Any, lines: Any) -> dict[str, np.ndarray]:
    """Leaves [...] for int[...] `origins` and int[..., T] `lines`."""
    origins, lines = np.asarray(origins), np.asarray(lines)
    found = host.describe(origins.reshape(-1), lines.reshape(origins.size, -1))
    return {
        name: np.array(found.reshape(origins.shape)[name])
        for name in found.dtype.fields or ()
        if found.dtype[name].itemsize
    }
