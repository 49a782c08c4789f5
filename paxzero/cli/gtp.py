"""`paxzero gtp`: the Go Text Protocol, version 2, on standard input and output."""

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from paxzero.base.errors import UserError
from paxzero.boards.sgf import is_go
from paxzero.cli.opponent import open_opponent
from paxzero.cli.options import GtpOptions
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.gtp.commands import GtpCommands
from paxzero.play.levels import describe_level

_LONGEST_LINE = 2**16
_GAME_IF_NONE_IS_NAMED = "games.go.Go9x9"


def main(options: GtpOptions) -> None:
    """Answer commands until `quit` or the end of the input."""
    if not (options.model or options.game):
        options = options.model_copy(update={"game": _GAME_IF_NONE_IS_NAMED})
    output = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # whatever else prints is not protocol
        thinker, level, name = open_opponent(options)
        if not is_go(thinker.model.env):
            raise UserError(f"GTP is for Go, and {name} plays {thinker.model.blueprint.game}.")
        print(f"Playing {name} at {describe_level(level)}.")
        game = GameInProgress(thinker, level, human=0, seed=options.seed)
        fixed_effort = not options.model_fields_set.isdisjoint(
            {"level", "seconds", "num_simulations"}
        )
        _serve(GtpCommands(game, options.resign_below, fixed_effort), sys.stdin.buffer, output)


def _serve(commands: GtpCommands, source: BinaryIO, output: TextIO) -> None:
    for line, is_whole in _lines(source):
        words = re.sub(r"[\x00-\x08\x0a-\x1f\x7f]|#.*", "", line).split()
        if not words:
            continue
        number = words.pop(0) if re.fullmatch(r"[0-9]+", words[0]) else ""
        name, *arguments = words or [""]
        try:
            if not is_whole:
                raise UserError("line too long")
            sign, answer = "=", commands.obey(name.lower(), arguments)
        except UserError as error:
            sign, answer = "?", " ".join(str(error).split())
        print(f"{sign}{number} {answer}\n", file=output, flush=True)
        if name.lower() == "quit":
            return


def _lines(source: BinaryIO) -> Iterator[tuple[str, bool]]:
    """Each line, or its beginning, and whether that is all of it but a comment."""
    while line := source.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = source.readline(_LONGEST_LINE)
        yield line.decode("utf-8-sig", errors="replace"), rest is line or b"#" in line
