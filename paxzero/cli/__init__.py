"""The `paxzero` command. JAX loads only once the arguments have been checked."""

import importlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import paxzero
from paxzero.base.errors import SCATTER_WARNING, Notice, UserError, did_you_mean
from paxzero.base.settings import Options, TrainSettings
from paxzero.cli import options as flags
from paxzero.cli.arguments import help_text, parse_arguments
from paxzero.cli.signals import Stopped, stop_requests


class _Command(NamedTuple):
    options: type[Options]
    positional: tuple[str, ...] = ()
    environment: Mapping[str, str] = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}  # or 75% of a GPU


# One search at a time would have a GPU wait for the host at every level of the tree.
_ON_THE_CPU = {"JAX_PLATFORMS": "cpu"}


# Each runs `main` in the module of the same name in paxzero.cli.
_COMMANDS = {
    "train": _Command(TrainSettings, environment={}),
    "play": _Command(flags.PlayOptions, ("model",), _ON_THE_CPU),
    "serve": _Command(flags.ServeOptions, ("model",), _ON_THE_CPU),
    "gtp": _Command(flags.GtpOptions, ("model",), _ON_THE_CPU),
    "uci": _Command(flags.UciOptions, ("model",), _ON_THE_CPU),
    "analyze": _Command(flags.AnalyzeOptions, ("model",)),
    "export": _Command(flags.ExportOptions, ("model", "out")),
    "new-game": _Command(flags.NewGameOptions, ("name",)),
    "check-game": _Command(flags.CheckGameOptions, ("game",)),
    "arena": _Command(flags.ArenaOptions, ("players",)),
    "insights": _Command(flags.InsightsOptions, ("models",)),
    "run": _Command(flags.RunOptions, ("spec_file", "name")),
    "check-specs": _Command(flags.CheckSpecsOptions, ("paths",)),
    "report": _Command(flags.ReportOptions, ("runs",)),
}
_HELP_FLAGS = {"-h", "--help", "--help-all"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, without the program's name. Returns the exit status."""
    try:
        with _plain_warnings():
            _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not str(error).startswith("RESOURCE_EXHAUSTED"):
            raise
        print(
            f"Error: out of memory ({error!s:.200}). Lower --num-simulations or the other sizes.",
            file=sys.stderr,
        )
        return 1
    except Stopped as stopped:
        print("Stopped.", file=sys.stderr)
        return 128 + stopped.signal_number
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Ours are notes to the user, and need no file and line."""

    def show(message: Any, category: type[Warning], *place: Any) -> None:
        if issubclass(category, Notice):
            print(f"Note: {message}", file=sys.stderr)
        else:
            show_others(message, category, *place)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", SCATTER_WARNING)
        show_others, warnings.showwarning = warnings.showwarning, show  # type: ignore[assignment]
        yield


def _run(arguments: Sequence[str]) -> None:
    name, *words = arguments or ["--help"]
    if name in (*_HELP_FLAGS, "help"):
        print(_overview())
    elif name == "--version":
        print(f"paxzero {paxzero.__version__}")
    elif name not in _COMMANDS:
        advice = did_you_mean(name, _COMMANDS) or f" The commands are {', '.join(_COMMANDS)}."
        raise UserError(f"Unknown command {name!r}.{advice}")
    elif _HELP_FLAGS & set(words):
        print(help_text(name, *_COMMANDS[name][:2], lists_all="--help-all" in words))
    else:
        # An exception that lands inside JAX's import can crash it, so a signal waits until after.
        with stop_requests() as requests:
            options = parse_arguments(*_COMMANDS[name][:2], words)
            for variable, value in _COMMANDS[name].environment.items():
                os.environ.setdefault(variable, value)
            command = importlib.import_module(f"paxzero.cli.{name.replace('-', '_')}")
            requests.interrupt_from_now()
            command.main(options)


def _overview() -> str:
    lines = [f"paxzero: {paxzero.__doc__}", "", "Usage: paxzero COMMAND [FLAGS]", ""]
    for name, command in _COMMANDS.items():
        lines.append(f"  {name:<13}{str(command.options.__doc__).splitlines()[0]}")
    return "\n".join([*lines, "", "`paxzero COMMAND --help` lists a command's flags."])
