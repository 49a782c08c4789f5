"""From an SGF file's bytes to the nodes of its main line, without guessing at an encoding."""

import re
from pathlib import Path

import pysgf

from paxzero.base.errors import UserError
from paxzero.storage import files

_MAX_BYTES = 256 * 2**10  # the parser's time grows with the square of this
# In Shift JIS, GBK and Big5, a character's second byte can look like a backslash.
_MAY_HIDE_A_BRACKET = re.compile(rb"[\x80-\xff]\\[]\\]")
_NAME_THE_ENCODING = (
    "Name it, such as shift_jis, gbk, big5 or latin-1: with --encoding, or in the file as CA[gbk]."
)


def main_line(path: Path, encoding: str | None = None) -> list[pysgf.GoNode]:
    """Of the file's first game. `encoding` overrules the file's own CA."""
    content = files.read_bytes(path, _MAX_BYTES)
    declared = re.search(rb"CA\s*\[\s*([\w-]+)", content)
    stated = encoding or (declared[1].decode() if declared else "utf-8")
    try:
        text, is_sure = content.decode(stated), True
    except (UnicodeError, LookupError):
        if encoding:
            raise UserError(f"{path} cannot be read with --encoding {encoding}.") from None
        # Names and comments are not needed, so Latin-1 will do if it leaves the brackets alone.
        text, is_sure = content.decode("latin-1"), False
    # An encoding of one byte a character can read any file, so that proves nothing.
    is_sure &= bool(encoding) or len(text) < len(content) or content.isascii()
    unknown = f"{path} does not seem to be in {stated}, and its moves depend on its encoding."
    if not is_sure and _MAY_HIDE_A_BRACKET.search(content):
        raise UserError(f"{unknown} {_NAME_THE_ENCODING}")
    try:
        start = re.search(r"\(\s*;", text)  # a title may come before it
        nodes = [pysgf.GoGame(text[start.start() if start else 0 :]).root]
    except (pysgf.ParseError, RecursionError) as error:
        if not is_sure:
            raise UserError(f"{unknown} {_NAME_THE_ENCODING} Or else it is damaged.") from None
        raise damaged(path, error) from None
    while nodes[-1].children:
        nodes.append(nodes[-1].children[0])
    return nodes


def damaged(path: Path, error: Exception) -> UserError:
    """With the parser's own words."""
    detail = " ".join(ascii(str(error))[1:-1].removeprefix("Parse Error:").split())
    return UserError(f"{path} is damaged, or is not SGF ({detail:.100}).")
