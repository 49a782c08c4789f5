"""The checks that need no game to be played, only its methods traced."""

import pickle
import random
import re
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import paxzero
from paxzero.base.errors import SCATTER_WARNING, UserError
from paxzero.checker.findings import HOW_TO_DECLARE_CHANCE, Finding, Rule
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.game.functional import env_step, replicate, reset_env
from paxzero.game.positions import has_extra_turns
from paxzero.game.shapes import check_game

_METHODS: dict[str, Callable[[Any], Any]] = {
    "num_actions": lambda env: env.num_actions(),
    "max_num_steps": lambda env: env.max_num_steps(),
    "step": lambda env: env_step(env, jnp.int32(0)),
    "is_terminated": lambda env: env.is_terminated(),
    "observation": lambda env: env.observation(),
    "canonical_observation": lambda env: env.canonical_observation(),
    "invalid_actions": lambda env: env.invalid_actions(),
    "current_player": lambda env: env.current_player() if has_extra_turns(env) else 0,
    "chance_probabilities": lambda env: (
        has_hook(env, "chance_probabilities") and env.chance_probabilities()
    ),
    "cell_targets": lambda env: has_hook(env, "cell_targets") and env.cell_targets(),
    "cell_features": lambda env: has_hook(env, "cell_features") and env.cell_features(),
    "action_features": lambda env: has_hook(env, "action_features") and env.action_features(),
    "risky_actions": lambda env: has_hook(env, "risky_actions") and env.risky_actions(),
    "for_self_play": lambda env: getattr(env, "for_self_play", env.copy)().invalid_actions(),
}


def check_by_tracing(env: Enviroment, quick: bool) -> Iterator[Finding]:
    """Games can be played out unless a finding is about compiling or shapes."""
    results = {}
    for name, method in _METHODS.items():
        try:
            jax.eval_shape(lambda env, method=method: jax.vmap(method)(replicate(env, 2)), env)
            results[name] = jax.eval_shape(method, env)
        except Exception as error:
            yield Finding(Rule.COMPILES, describe_error(name, error))
            return
    try:
        check_game(env)
    except UserError as error:
        yield Finding(Rule.FIXED_SHAPES, str(error))
        return

    plain, canonical = results["observation"].shape, results["canonical_observation"].shape
    if plain != canonical:
        detail = f"observation has shape {plain}, and canonical_observation {canonical}."
        yield Finding(Rule.FIXED_SHAPES, detail)
    if results["current_player"].shape:
        yield Finding(Rule.FIXED_SHAPES, "current_player must give a scalar.")
    if isinstance(getattr(type(env), "current_player", None), property):
        detail = "It is a property, so it is ignored and turns alternate. Make it a plain method."
        yield Finding(Rule.PLAYER, detail, severity="warning")
    stepped = jax.eval_shape(lambda env: jax.tree.leaves(_METHODS["step"](env)[0]), env)
    for name, before, after in zip(leaf_names(env), jax.tree.leaves(env), stepped, strict=True):
        if jnp.result_type(before) != after.dtype:
            yield Finding(
                Rule.FIXED_DTYPES,
                f"{name} is {jnp.result_type(before)} after reset and {after.dtype} after step. "
                "Give it its dtype in reset, or keep it with astype in step.",
            )
    yield from _check_casts(env)
    yield from _check_chance(env, num_traces=1 if quick else 4)


def _trace_step(env: Enviroment) -> Any:
    """Anew, where `env_step` would remember an earlier trace."""
    return jax.make_jaxpr(lambda env: env.step(jnp.int32(0))[1])(env)


def _check_casts(env: Enviroment) -> Iterator[Finding]:
    """JAX warns of these, but names a line of its own."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", SCATTER_WARNING)
            _trace_step(env)
    except Warning as warning:
        detail = (
            "step writes a value into an array of a narrower dtype, which a later JAX will refuse."
            f"\n{_own_lines(warning)}Convert it first, as in .set(value.astype(self.board.dtype))."
        )
        yield Finding(Rule.FIXED_DTYPES, detail, severity="warning")


def _check_chance(env: Enviroment, num_traces: int) -> Iterator[Finding]:
    def generators() -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))

    before, traces = generators(), [_trace_step(env) for _ in range(num_traces)]
    # A generator of the game's own shows as other numbers in each trace.
    programs = {
        (re.sub("0x[0-9a-f]+", "", str(t)), *(np.asarray(c).tobytes() for c in t.consts))
        for t in traces
    }
    reset_env(env)
    if generators() != before or len(programs) > 1:
        detail = (
            "step or reset calls random or numpy.random. It is compiled once, so every game gets "
            f"the same number. {HOW_TO_DECLARE_CHANCE}"
        )
        yield Finding(Rule.NO_CHANCE, detail)
    elif "random_bits" in programs.pop()[0]:
        detail = (
            "step draws from jax.random. The search has the same key, so it knows every draw "
            f"beforehand and overrates its moves. {HOW_TO_DECLARE_CHANCE}"
        )
        yield Finding(Rule.NO_CHANCE, detail)


def leaf_names(env: Enviroment) -> list[str]:
    """The attribute, such as self.board, that holds each of the game's leaves."""
    owners = {
        id(leaf): f"self.{name}"
        for name in env.pytree_attributes
        for leaf in jax.tree.leaves(getattr(env, name))
    }
    return [owners[id(leaf)] for leaf in jax.tree.leaves(env)]


def describe_error(method: str, error: Exception) -> str:
    """An exception from the game's own code, with the lines of that code that led to it."""
    reason = str(error).strip().split("\n")[0]
    text = f"{method} raises {type(error).__name__}: {reason}\n{_own_lines(error)}"
    if isinstance(error, jax.errors.JAXTypeError | jax.errors.JAXIndexError):
        text += "Compiled code cannot hand an array to `if`, int() or NumPy: use jnp.where and jnp."
    elif "arrays are immutable" in reason:
        text += (
            "Write `self.board = self.board.at[cell].set(value)` for `self.board[cell] = value`."
        )
    return text.rstrip()


def _own_lines(error: Exception) -> str:
    """The part of the traceback that is in the user's files."""
    libraries = [Path(module.__path__[0]) for module in (paxzero, jax)]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not any(Path(frame.filename).is_relative_to(folder) for folder in libraries)
        and "site-packages" not in frame.filename
    ]
    return "".join(traceback.format_list(frames))
