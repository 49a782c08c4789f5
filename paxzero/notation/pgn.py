"""Portable Game Notation, for any game: its tags and movetext, with moves in the game's own words.

Chess libraries cannot serve here, since they pass over any word that is no move of 8x8 chess.
"""

import dataclasses
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.notation.explanations import own_view, title
from paxzero.notation.history import Ending, History
from paxzero.notation.referee import Board
from paxzero.notation.result_text import normalized, states_nothing
from paxzero.notation.standard_rules import CHESS, OTHELLO, standard_rules
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.typed_moves import check_length
from paxzero.notation.written_game import WrittenGame, read_collection
from paxzero.notation.written_moves import WrittenPosition, write_moves

SUFFIX = ".pgn"
_TOKEN = re.compile(
    r"""
      (?P<tag>\[[ \t]*(?P<name>\w+)[ \t]*"(?P<value>(?:[^"\\\n]|\\.)*+|[^\n]*?)"[ \t]*\])
    | (?P<comment>\{(?:[^}\n]++|\n(?!\[\w+\ "))*+\} | ;[^\n]*+ | ^%[^\n]*+)
    | (?P<open>\() | (?P<close>\))
    | (?P<words>(?:[^\[{;()\n]++|\n(?!%))++ | \n)
    | (?P<broken>.)
    """,
    re.VERBOSE | re.MULTILINE,
)
_NEXT_TAGS = re.compile(r'\n\s*?\n(?=\[\w+ ")|\n(?=\[Event ")|\Z')
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
# Move numbers, numbered and written annotations, and the note on a capture en passant
_NO_MOVE = re.compile(
    r"(?<!\S)(?:\d+ ?(?:\.+|…)|\.{2,}|…|[-+=/±∓⩲⩱∞]*[+=±∓⩲⩱∞][-+=/]*(?!\S))|\$\d+|[!?]+|e\.p\."
)
_ENDINGS = ("1-0", "0-1", "1/2-1/2", "½-½", "*")
_USUAL_RULES = ("", "standard", "normal", "fromposition")
_FITS_IN_MOVETEXT = re.compile(r"[^\s\[\]{}();%]+")


@dataclasses.dataclass
class _Text:
    """What has been read of one game."""

    tags: dict[str, str] = dataclasses.field(default_factory=dict)  # by their names in lower case
    moves: list[str] = dataclasses.field(default_factory=list)
    ending: str = ""
    fault: str = ""


def read_games(path: Path, start: Board) -> Iterator[WrittenGame | UserError]:
    """Each game's main line, or what is wrong with it."""
    results = ResultReader.for_game(start, ["sign"])
    variants = {*_USUAL_RULES, _plain(standard_rules(start.env).name), _plain(title(start))}
    number = 0
    for number, game in enumerate(_split(read_collection(path)), start=1):
        try:
            yield _written(game, f"{path}, game {number}", variants, results)
        except UserError as error:
            yield error
    if not number:
        raise UserError(f"{path} holds no game.")


def _split(text: str) -> Iterator[_Text]:
    game, depth, position, follows_a_gap = _Text(), 0, 0, False
    while token := _TOKEN.match(text, position):
        position, kind = token.end(), token.lastgroup
        if kind == "tag":
            name = token["name"].lower()
            # Some programs repeat a tag, so that alone does not begin a new game.
            if game.moves or (name in game.tags and (follows_a_gap or name == "event")):
                game.fault = "a variation is never closed." * bool(depth)
                yield game
                game, depth = _Text(), 0
            game.tags[name] = re.sub(r'\\([\\"])', r"\1", token["value"]).strip()
            follows_a_gap = False
        elif kind == "words" and token[0].isspace():
            follows_a_gap = bool(_BLANK_LINE.search(token[0]))
        elif kind == "words" and not depth:
            for word in _NO_MOVE.sub(" ", token[0]).split():
                if word not in _ENDINGS:
                    game.moves.append(word)
                    continue
                game.ending = word
                yield game
                game = _Text()
        elif kind == "open" or (kind == "close" and depth):
            depth += 1 if kind == "open" else -1
        elif kind in ("close", "broken"):
            what = {"{": "a comment is never closed", "[": "a tag is broken"}
            shown = text[token.start() : token.start() + 30].partition("\n")[0]
            game.fault = f"{what.get(token[0], 'no variation is open')}, at {shown!r}."
            yield game
            next_game = _NEXT_TAGS.search(text, position)
            game, depth, position = _Text(), 0, next_game.end() if next_game else len(text)
    if game.tags or game.moves:
        game.fault = "a variation is never closed." * bool(depth)
        yield game


def _written(game: _Text, origin: str, variants: set[str], results: ResultReader) -> WrittenGame:
    tags, moves = game.tags, game.moves
    if game.fault:
        raise UserError(f"{origin} is damaged: {game.fault}")
    if _plain(tags.get("variant", "")) not in variants:
        raise UserError(
            f"{origin} is of the variant {tags['variant'][:40]!r}. If those are this game's rules, "
            "give that name in its method standard_rules."
        )
    if tags.get("setup") == "1" and not tags.get("fen"):
        raise UserError(f"{origin} begins from a set-up position, but has no FEN tag to give it.")
    stated = tags.get("result", "")
    if moves[-1:] == [stated]:  # a score, as Othello's records end with
        moves = moves[:-1]
    check_length(len(moves), origin)
    position = WrittenPosition(
        moves, origin, move_starts=range(len(moves)), is_typed=True, board=tags.get("fen") or None
    )
    stated = game.ending if states_nothing(stated) else stated
    return WrittenGame(position, {}, StatedResult.of(stated, (), results))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", normalized(name))


def dump(history: History, ending: Ending) -> bytes:
    """The content of a file, for a game of two."""
    start, name = history[0], standard_rules(history[0].env).name
    result = ending.result_text(history[-1]) or "*"
    sides = (own_view(start) or {}).get("sides") or ("",)
    colours = ("Black", "White") if sides[0] == "Black" else ("White", "Black")
    players = dict(zip(colours, ending.players or ("?", "?"), strict=True))
    tags = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
    tags |= {"White": players["White"], "Black": players["Black"], "Result": result}
    if name not in (CHESS, OTHELLO):
        tags["Variant"] = name or title(start)
    if start.set_up_from is not None:
        tags |= {"SetUp": "1", "FEN": start.set_up_from}
    escaped = {tag: re.sub(r'([\\"])', r"\\\1", " ".join(t.split())) for tag, t in tags.items()}
    header = "".join(f'[{tag} "{text}"]\n' for tag, text in escaped.items())
    movetext = " ".join([*_numbered_moves(history), result])
    lines = textwrap.wrap(movetext, 79, break_long_words=False, break_on_hyphens=False)
    return f"{header}\n{chr(10).join(lines)}\n\n".encode(errors="replace")


def _numbered_moves(history: History) -> Iterator[str]:
    """A number stands before each turn of the first player."""
    from_fen = re.fullmatch(r"(?:\S+ ){5}([1-9][0-9]{0,5})", history[0].set_up_from or "")
    number, mover = int(from_fen[1]) if from_fen else 1, None
    for board, after, name in zip(history, history[1:], write_moves(history), strict=False):
        if board.player != mover and (mover is None or board.player == 0):
            number += mover is not None
            yield f"{number}{'...' if board.player else '.'}"
        mover = board.player
        is_safe = _FITS_IN_MOVETEXT.fullmatch(name) and not _NO_MOVE.search(name)
        if after.last_action is not None and (not is_safe or name in _ENDINGS):
            name = f"@{after.last_action - board.is_chance * board.env.num_actions()}"
        yield name
