"""Turns a command line into checked options, and options into help text."""

import re
import textwrap
from collections.abc import Sequence
from typing import TypeVar, get_origin

import fire

from paxzero.base.errors import UserError
from paxzero.base.settings import Options, flag

Parsed = TypeVar("Parsed", bound=Options)


def parse_arguments(kind: type[Parsed], positional: Sequence[str], words: Sequence[str]) -> Parsed:
    """`positional` names the options that may be given without their flags, in order.

    If the last is a list, it takes all the words that are left.
    """
    values: dict[str, str | list[str]] = {}

    # Fire only collects text. Left alone it would guess types, and run before it checks.
    @fire.decorators.SetParseFn(str)
    def collect(*unnamed: str, **named: str) -> None:
        values.update(named)
        unfilled = [name for name in positional if name not in named]
        if unfilled and unnamed and _is_list(kind, unfilled[-1]):
            values[unfilled[-1]] = list(unnamed)
            return
        if len(unnamed) > len(unfilled):
            raise UserError(
                f"Did not expect {unnamed[len(unfilled)]!r}. A value follows its flag, in quotes "
                "if it has spaces; --help lists the flags."
            )
        values.update(zip(unfilled, unnamed, strict=False))

    fire.Fire(collect, [*_with_explicit_values(kind, words), "--", "--separator", "\0"])
    for name in positional:
        if name not in values and kind.fields()[name].is_required():
            raise UserError(f"{name.upper()} is missing. {kind.fields()[name].description}")
    return kind.parse(values)


def _with_explicit_values(kind: type[Options], words: Sequence[str]) -> list[str]:
    """Fire reads a flag without a value as True, and lets a switch swallow the next word."""
    explicit: list[str] = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        name = word.lstrip("-").replace("-", "_")
        if _is_flag(word) and not name.partition("=")[0]:
            raise UserError(f"Did not expect {word!r}. --help lists the flags.")
        if _is_flag(word) and "=" not in word:
            field = kind.fields().get(name)
            if field is None:
                kind.parse({name: ""})  # refuses the unknown flag
            elif field.annotation is bool:
                word += "" if str(following).lower() in ("true", "false") else "=true"
            elif following is None or _is_flag(following):
                raise UserError(f"{flag(name)} needs a value. {field.description}")
        if word.startswith("-") and not _is_flag(word):
            if explicit and _awaits_value(explicit[-1]):
                word = f"{explicit.pop()}={word}"
            elif word.startswith("--"):
                raise UserError(f"Did not expect {word[:80]!r}. --help lists the flags.")
        explicit.append(word)
    return explicit


def _is_list(kind: type[Options], name: str) -> bool:
    return get_origin(kind.fields()[name].annotation) is list


def _is_flag(word: str) -> bool:
    """A board may begin with dashes too, but no flag's name has a space, a slash or three."""
    is_a_board = re.search(r"[\s/]|---", word.partition("=")[0])
    return bool(re.match(r"--|-[a-zA-Z]", word)) and not is_a_board


def _awaits_value(word: str) -> bool:
    return _is_flag(word) and "=" not in word


def help_text(command: str, kind: type[Options], positional: Sequence[str], lists_all: bool) -> str:
    """The usage line, the description, and the everyday flags or all of them."""
    fields = kind.fields()
    names = [n.upper() if fields[n].is_required() else f"[{n.upper()}]" for n in positional]
    names[-1:] = [name + "..." * _is_list(kind, positional[-1]) for name in names[-1:]]
    lines = [" ".join(["Usage: paxzero", command, *names, "[FLAGS]"]), ""]
    lines += [line.strip() for line in str(kind.__doc__).strip().splitlines()] + [""]
    everyday = kind.EVERYDAY or tuple(fields)
    for name in fields if lists_all else everyday:
        field = fields[name]
        description = str(field.description)
        # Most of the others are chosen to suit the game, so their defaults would mislead.
        if name in everyday and type(field.default) in (int, float, str):
            description += f" [{field.default}]"
        label = name.upper() if field.is_required() else flag(name)
        lines += textwrap.wrap(
            description, 100, initial_indent=f"  {label:<26}", subsequent_indent=" " * 28
        )
    if len(everyday) < len(fields) and not lists_all:
        lines += ["", "--help-all adds the flags for the search, learning, logs and clusters."]
    return "\n".join(lines)
