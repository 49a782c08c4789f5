"""Positions that are given as a board, such as a FEN, through a game's `with_position`."""

import re

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.game.positions import has_extra_turns
from paxzero.notation.referee import Board, Referee
from paxzero.notation.typed_moves import check_length
from paxzero.notation.written_moves import WrittenPosition, call_hook, reads_as_moves

_LONGEST_BOARD = 2**16  # in characters
_MARK = re.compile(r"\s*(?:position\s+(?:fen\s+)?|fen\s+)", re.IGNORECASE)
# As in UCI. The word in one of EPD's or OBF's remarks is followed by a quote or a semicolon.
_MOVES = re.compile(r"\smoves(?:\s|$)")


def board_position(text: str, origin: str) -> WrittenPosition:
    """From a board, which the word `moves` and some moves may follow."""
    text = text[mark.end() :] if (mark := _MARK.match(text)) else text
    found = _MOVES.search(text, max(text.rfind(";"), text.rfind('"'), 0))
    board, moves = (text[: found.start()], text[found.end() :]) if found else (text, "")
    words = moves.replace(",", " ").split()
    check_length(len(words), origin)
    return WrittenPosition(words, origin, is_typed=True, board=board.strip())


def with_board_apart(position: WrittenPosition, start: Board) -> WrittenPosition:
    """A typed line is a board if it says so, or if it is one and does not begin with a move."""
    line, position = position.line, position._replace(line="")
    if not position.moves or not line or not has_hook(start.env, "with_position"):
        return position
    if _MARK.match(line):
        return board_position(line, position.origin)
    if reads_as_moves(start, line):
        return position
    as_board = board_position(line.strip().strip('"'), position.origin)
    try:
        game_at(start.env, as_board.board or "")
    except UserError as error:
        return position._replace(why_it_is_no_board=f". And as a board, {error}")
    return as_board


def reads_as_a_board(start: Board, text: str) -> bool:
    """As a line of a file would."""
    position = WrittenPosition(text.split(), "", line=text)
    return with_board_apart(position, start).board is not None


def board_from_text(referee: Referee, text: str) -> Board:
    """The first board of a game that begins there. Raises UserError if none can."""
    env, name = referee.start.env, type(referee.start.env).__name__
    game = game_at(env, text)
    if len(referee.start.totals) > 1 and not has_extra_turns(env):
        raise UserError(f"{name} needs current_player, to say who is to move on a given board.")
    board = referee.board_of(game)
    if board.is_over:
        raise UserError(f"the game is already over in {text[:100]!r}.")
    return board._replace(set_up_from=text)


def text_of_board(board: Board) -> str | None:
    """None if the game has no `position_text`."""
    has_text = has_hook(board.env, "position_text")
    return str(call_hook(board.env, "position_text")) if has_text else None


def game_at(env: Enviroment, text: str) -> Enviroment:
    """Whether or not it is over. Raises UserError for a text that the game cannot read."""
    if not has_hook(env, "with_position"):
        raise UserError(
            f"it begins with a board, {text[:24]!r}..., which {type(env).__name__} cannot read. "
            "Give the class a method with_position, or give the moves from the start."
        )
    if len(text) > _LONGEST_BOARD:
        raise UserError(f"its board is longer than the limit of {_LONGEST_BOARD:,} characters.")
    try:
        game = call_hook(env, "with_position", text)
    except (ValueError, LookupError, AssertionError) as error:
        shown = text if len(text) <= 100 else f"{text[:97]}..."
        raise UserError(f"{shown!r} cannot be read: {error!s:.300}") from None
    if game is None:
        raise UserError(f"{type(env).__name__}.with_position must return a new game, not None.")
    return type(env)(game, text) if env.RULES_RUN_ON_THE_HOST else game
