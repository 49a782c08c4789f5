"""The lines of the Go Text Protocol, version 2: commands in, answers out."""

import queue
import re
import threading
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, TextIO

from paxzero.base.errors import UserError
from paxzero.play.gtp.commands import GtpCommands, Stream

_LONGEST_LINE = 2**16


class _Request(NamedTuple):
    number: str  # which the answer repeats; "" for none
    name: str
    arguments: list[str]
    is_whole: bool


def answer_commands(commands: GtpCommands, source: BinaryIO, output: TextIO) -> None:
    """Until `quit` or the end of the input."""
    requests = _requests(source)
    request = next(requests, None)
    while request is not None:
        number, name, arguments, is_whole = request
        try:
            if not is_whole:
                raise UserError("line too long")
            sign, answer = "=", commands.obey(name, arguments)
        except UserError as error:
            sign, answer = "?", " ".join(str(error).split())
        if isinstance(answer, str):
            print(f"{sign}{number} {answer}\n", file=output, flush=True)
            request = None if name == "quit" else next(requests, None)
        else:
            print(f"{sign}{number}", file=output, flush=True)
            request = _stream_until_the_next(requests, answer, output)


def _stream_until_the_next(
    requests: Iterator[_Request], answer: Stream, output: TextIO
) -> _Request | None:
    inbox: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
    threading.Thread(target=lambda: inbox.put(next(requests, None)), daemon=True).start()
    for line in filter(None, answer(lambda: not inbox.empty())):
        print(line, file=output, flush=True)
    request = inbox.get()
    print(file=output, flush=True)
    return request


def _requests(source: BinaryIO) -> Iterator[_Request]:
    for line, is_whole in _lines(source):
        if words := re.sub(r"[\x00-\x08\x0a-\x1f\x7f]|#.*", "", line).split():
            number = words.pop(0) if re.fullmatch(r"[0-9]+", words[0]) else ""
            name, *arguments = words or [""]
            yield _Request(number, name.lower(), arguments, is_whole)


def _lines(source: BinaryIO) -> Iterator[tuple[str, bool]]:
    """Each line, or its beginning, and whether that is all of it but a comment."""
    while line := source.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = source.readline(_LONGEST_LINE)
        yield line.decode("utf-8-sig", errors="replace"), rest is line or b"#" in line
