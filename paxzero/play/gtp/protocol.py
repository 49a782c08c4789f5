"""The lines of the Go Text Protocol, version 2: commands in, answers out."""

import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from paxzero.base.errors import UserError
from paxzero.play.gtp.commands import GtpCommands

_LONGEST_LINE = 2**16


def answer_commands(commands: GtpCommands, source: BinaryIO, output: TextIO) -> None:
    """Until `quit` or the end of the input."""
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
