"""Finds and loads an OpenSpiel game, or says why paxzero cannot play it."""

import importlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def load(name: str, parameters: Mapping[str, Any]) -> tuple[Any, str]:
    """The game, and any warning that OpenSpiel gives about it."""
    try:
        pyspiel = importlib.import_module("pyspiel")
    except ModuleNotFoundError:
        raise refusal(
            "OpenSpiel is not installed. Install it with: pip install open-spiel"
        ) from None
    name = re.sub(r"\s*([(),=])\s*", r"\1", name.strip())
    kind = _find(pyspiel, name.partition("(")[0])
    for key in parameters:
        if key not in kind.parameter_specification:
            listed = ", ".join(kind.parameter_specification) or "none"
            raise refusal(f"OpenSpiel's {kind.short_name} has no parameter {key}. It has {listed}.")
    try:
        with _captured_stderr() as printed:
            values = _typed(pyspiel, pyspiel.game_parameters_from_string(name) | dict(parameters))
            game = pyspiel.load_game(values.pop("name"), values)
    except pyspiel.SpielError as error:
        raise refusal(f"OpenSpiel cannot make {name}: {error!s:.300}") from None
    if reason := _why_it_is_unfit(game):
        raise refusal(f"OpenSpiel's {kind.short_name} {reason}.")
    if hasattr(game, "__dict__"):
        # Cloning a state in Python copies any game that it holds, and such a copy is left empty.
        game.__deepcopy__ = lambda _: game
    return game, "".join(printed).strip()


@contextmanager
def _captured_stderr() -> Iterator[list[str]]:
    """The list gets the text afterwards. OpenSpiel's C++ does not write through `sys.stderr`."""
    printed, original = list[str](), os.dup(2)
    with tempfile.TemporaryFile("w+", errors="replace") as file:
        os.dup2(file.fileno(), 2)
        try:
            yield printed
        finally:
            os.dup2(original, 2)
            os.close(original)
        file.seek(0)
        printed.append(file.read())


def _find(pyspiel: Any, short_name: str) -> Any:
    """Its `GameType`. A game in Python is registered only once its module has been imported."""
    for module in _modules_that_may_register(short_name):
        importlib.import_module(module)
        kinds = {kind.short_name.lower(): kind for kind in pyspiel.registered_games()}
        if short_name.lower() in kinds:
            return kinds[short_name.lower()]
    raise refusal(
        f"OpenSpiel has no game {short_name!r}, and no file in this folder registers one.",
        short_name,
        *kinds,
    )


def _modules_that_may_register(short_name: str) -> Iterator[str]:
    yield from ("pyspiel", "open_spiel.python.games")
    quoted = re.compile(f"[\"']{re.escape(short_name)}[\"']")
    for file in sorted(Path.cwd().glob("*.py")):
        text = file.read_text("latin-1")
        if "register_game(" in text and quoted.search(text):
            yield file.stem


def _typed(pyspiel: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """Each parameter in the type of its default, since OpenSpiel takes no 7 for 7.0."""
    kind = _find(pyspiel, str(values["name"]))
    typed = {"name": kind.short_name}
    for key, value in values.items():
        wanted = type(kind.parameter_specification.get(key))
        if wanted is dict:  # a game inside another, as in misere(game=hex())
            is_text = not isinstance(value, dict)
            inner = pyspiel.game_parameters_from_string(str(value)) if is_text else value
            value = _typed(pyspiel, inner) if "name" in inner else inner
        elif wanted is bool:
            value = _TRUTHS.get(str(value).lower(), value)
        elif type(value) in (int, float) and wanted in (int, float, str):
            value = wanted(value) if wanted is not int or float(value).is_integer() else value
        typed.setdefault(key, value)
    return typed


def _why_it_is_unfit(game: Any) -> str | None:
    kind, count = game.get_type(), game.num_players()
    reasons = {
        "has its players move at the same time, and paxzero needs them to take turns": (
            kind.dynamics.name != "SEQUENTIAL"
        ),
        "has hidden information, which paxzero's search would see": (
            kind.information.name != "PERFECT_INFORMATION"
        ),
        "rolls its own dice, and paxzero needs each outcome's probability": (
            kind.chance_mode.name == "SAMPLED_STOCHASTIC"
        ),
        "is not zero-sum, and of two players paxzero needs one to lose what the other wins": (
            count == 2 and kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM")
        ),
        "has no observation tensor for a network to see": not kind.provides_observation_tensor,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def refusal(message: str, misspelt: str = "", *choices: str) -> Exception:
    """A UserError, which offers the nearest of any `choices`."""
    from paxzero.kit import UserError, did_you_mean  # it loads JAX, which the rules do without

    return UserError(message + did_you_mean(misspelt, choices))
