"""Reads an encoding from a model's record, which may be damaged or from a later release."""

import json

from pydantic import TypeAdapter, ValidationError

from paxzero.base.errors import UserError
from paxzero.game.natural.cells import MOST_CELLS, TURNS
from paxzero.game.natural.encoding import EVERY, FORMAT_VERSION, Encoding, Reading

_MOST_OF_ANYTHING, _MOST_PLANES, _MOST_WORDS_PER_MOVE = 2**14, 256, 16


def read_encoding(text: str) -> Encoding:
    """Raises UserError unless it is whole, and of a size that a survey could have given."""
    try:
        version = json.loads(text)["format_version"]
        if version > FORMAT_VERSION:
            raise UserError(
                f"The model's encoding has format {version}, which is from a later paxzero. "
                "Upgrade paxzero to open it."
            )
        encoding = TypeAdapter(Encoding).validate_json(text)
    except (ValidationError, json.JSONDecodeError, LookupError, TypeError, RecursionError) as error:
        raise UserError(f"The model's encoding is damaged ({error!s:.200}).") from None
    if not _is_sound(encoding):
        raise UserError("The model's encoding is damaged: its sizes do not fit together.")
    return encoding


def _is_sound(encoding: Encoding) -> bool:
    board, moves = encoding.board, encoding.moves
    counts = (len(encoding.things), len(moves.words), moves.num_actions, encoding.num_outcomes)
    return (
        min(board.rows, board.columns) >= 0
        and max(board.rows, board.columns, board.num_cells) <= MOST_CELLS
        and len(encoding.planes) <= _MOST_PLANES
        and all(0 <= count <= _MOST_OF_ANYTHING for count in counts)
        and encoding.num_outcomes != 1
        and moves.num_actions >= len(moves.numbered) + 2
        and len(moves.numbered_cells) == len(moves.numbered)
        and all(-1 <= cell < board.num_cells for each in moves.numbered_cells for cell in each)
        and all(count in (1, 2, 3) for count in moves.cell_places.values())
        and 0 <= moves.words_per_move <= _MOST_WORDS_PER_MOVE
        and all(view.turn in range(len(TURNS)) for view in encoding.views)
        and all(board.rows == board.columns for view in encoding.views if TURNS[view.turn][2])
        and _has_its_parts(encoding.reading)
    )


def _has_its_parts(reading: Reading) -> bool:
    needs_one = reading.how in ("each", "grid", "cells", "map")
    return (EVERY in reading.parts or not needs_one) and all(
        map(_has_its_parts, reading.parts.values())
    )
