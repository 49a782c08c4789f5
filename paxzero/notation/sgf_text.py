"""From an SGF file's bytes to the nodes of each game, without guessing at an encoding."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pysgf

from paxzero.base.errors import UserError
from paxzero.storage import files

_MAX_BYTES = 64 * 2**20
_MAX_GAME = 256 * 2**10  # the parser's time grows with the square of this
# In Shift JIS, GBK and Big5, a character's second byte can look like a backslash.
_MAY_HIDE_A_BRACKET = re.compile(rb"[\x80-\xff]\\[]\\]")
_NAME_THE_ENCODING = (
    "Name it, such as shift_jis, gbk, big5 or latin-1: with --encoding, or in the file as CA[gbk]."
)
_TREE = re.compile(r"\(\s*+(;|[A-Z]{1,2}\[)")
_ROOT = re.compile(r"\(\s*+;\s*+(?:FF|GM)\[\d+\]")  # only a game begins so, and no variation
_PARENTHESIS = re.compile(r"(?:[^\[()]++|\[(?:[^\]\\]++|\\.)*+\])*+([()])", re.DOTALL)
_MOVE = re.compile(r";\s*+[BW]\[")
_GAME_INFO = {"RE", "PB", "PW"}
_VALUE = r"\[(?:[^\]\\]++|\\.)*+\]"
_ROOT_NODE = re.compile(rf"\(\s*+;(?:[^;\[()]++|{_VALUE})*+", re.DOTALL)
# With no more than a comment and the clocks
_BARE_MOVE = re.compile(
    rf";\s*+([BW])\[([\w-]*+)\]\s*+(?:(?:C|[BW]L|O[BW]){_VALUE}\s*+)*+", re.DOTALL
)
_BARE_MOVES = re.compile(rf"(?:{_BARE_MOVE.pattern})+\)", re.DOTALL)


class Line(NamedTuple):
    """One game."""

    nodes: list[pysgf.GoNode]  # from the root. An empty one may stand for a run of bare moves.
    moves: list[tuple[str, str]]  # all of them, each with its colour, B or W


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, Line | UserError]]:
    """Where each game stands, and its main line or its fault. `encoding` overrules the CA."""
    text, doubt = _decode(path, encoding)
    trees = list(_split(text))
    for number, tree in enumerate(trees, start=1):
        origin = f"{path}, game {number}" if len(trees) > 1 else str(path)
        try:
            lines = _lines_in(tree, origin, doubt)
        except UserError as error:
            yield origin, error
            continue
        for branch, line in enumerate(lines, start=1):
            yield f"{origin}, branch {branch}" if len(lines) > 1 else origin, line


def _decode(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text and, if its encoding is in doubt, a message that says so."""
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
    doubt = (
        f"{path} does not seem to be in {stated}, and its moves depend on its encoding. "
        f"{_NAME_THE_ENCODING}"
    )
    if not is_sure and _MAY_HIDE_A_BRACKET.search(content):
        raise UserError(doubt)
    return text, "" if is_sure else doubt


def _split(text: str) -> Iterator[str]:
    """Each game tree, and any moves that stand outside one. A title between them is left out."""
    position = limit = 0
    while tree := _TREE.search(text, position):
        if _MOVE.search(text, position, tree.start()):
            yield text[position : tree.start()]
        # A game that breaks off must not swallow the next one.
        if limit <= tree.start():
            following = _ROOT.search(text, tree.start() + 1)
            limit = following.start() if following else len(text)
        position, depth = tree.start() + 1, 1
        while depth and (found := _PARENTHESIS.match(text, position, limit)):
            position, depth = found.end(), depth + (1 if found[1] == "(" else -1)
        position = limit if depth else position
        yield text[tree.start() : position]
    if not position or _MOVE.search(text, position):
        yield text[position:]


def _lines_in(tree: str, origin: str, doubt: str) -> list[Line]:
    """Most games are a root and then only moves, over which the parser would be slow."""
    if len(tree) > _MAX_GAME:
        raise UserError(f"{origin} is larger than the limit of 256 KiB for a game.")
    if (root := _ROOT_NODE.match(tree)) and _BARE_MOVES.fullmatch(tree, root.end()):
        nodes = [_parse(f"{root[0]})", origin, doubt), pysgf.GoNode()]
        return [Line(nodes, _moves_in(nodes) + _BARE_MOVE.findall(tree, root.end()))]
    return [Line(nodes, _moves_in(nodes)) for nodes in _games_in(_parse(tree, origin, doubt))]


def _moves_in(nodes: Sequence[pysgf.GoNode]) -> list[tuple[str, str]]:
    return [
        (c, text.strip()) for node in nodes for c in "BW" for text in node.properties.get(c, ())
    ]


def _parse(tree: str, origin: str, doubt: str) -> pysgf.GoNode:
    try:
        if not tree.startswith("("):
            raise pysgf.ParseError(f"expected '(' at {tree[:25]!r}")
        return pysgf.GoGame(tree).root
    except (pysgf.ParseError, RecursionError) as error:
        if doubt:
            raise UserError(f"{doubt} Or else {origin} is damaged.") from None
        raise damaged(origin, error) from None


def _games_in(root: pysgf.GoNode) -> list[list[pysgf.GoNode]]:
    """The main line, and each branch with players or a result of its own, as merged games have."""
    ends, waiting = [], [(root, True)]
    while waiting:
        node, is_main_line = waiting.pop()
        if _GAME_INFO & node.properties.keys() or (is_main_line and not node.children):
            while node.children:
                node = node.children[0]
            ends.append(node)
        else:
            waiting += [(c, is_main_line and not i) for i, c in enumerate(node.children)][::-1]
    return [end.nodes_from_root for end in ends]


def game_info(nodes: Sequence[pysgf.GoNode], name: str) -> str:
    """A property of the whole game, which may stand in any of its nodes."""
    return next((node.get_property(name).strip() for node in nodes if name in node.properties), "")


def damaged(origin: str, error: Exception) -> UserError:
    """With the parser's own words."""
    detail = " ".join(ascii(str(error))[1:-1].removeprefix("Parse Error:").split())
    return UserError(f"{origin} is damaged, or is not SGF ({detail:.100}).")
