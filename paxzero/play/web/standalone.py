"""Pages that need no server and no other file, with games to replay."""

import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from paxzero.notation.explanations import title
from paxzero.notation.history import History
from paxzero.notation.pictures import text_for_a_page, view_of
from paxzero.notation.written_moves import write_moves
from paxzero.play.text import describe_totals
from paxzero.play.web.static_files import PICTURE_SCRIPTS, STATIC, STYLES

_MOST_BOARDS = 200  # of one game. A longer one shows evenly spaced boards.
_STYLE = "section { margin-top: 12px } #board { max-width: 420px } #game, #ply { width: 100% }"


def game_page(history: History) -> str:
    """It opens at the last board."""
    return standalone_page(title(history[0]), [], [replay_of(title(history[0]), history, None)])


def standalone_page(name: str, parts: Sequence[str], games: Sequence[dict[str, Any]]) -> str:
    """The `parts` are HTML. Below them come the `games`, each from `replay_of`."""
    styles, modules = (
        "".join((STATIC / file).read_text("utf-8") for file in files)
        for files in (STYLES, (*PICTURE_SCRIPTS, "replay.js"))
    )
    script = re.sub(r"^import .*|^export ", "", modules, flags=re.MULTILINE)
    data = json.dumps(games).replace("<", "\\u003c")  # so that no text can end the element
    return "\n".join(
        [
            '<!doctype html>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(name)}</title><style>{styles}{_STYLE}</style>",
            *parts,
            '<section><select id="game" aria-label="Game"></select><div id="board"></div>',
            '<input type="range" id="ply" aria-label="Move"><p id="caption"></p></section>',
            f'<script type="application/json" id="games">{data}</script>',
            f'<script type="module">{script}</script>\n',
        ]
    )


def replay_of(name: str, history: History, turning_point: int | None) -> dict[str, Any]:
    """It opens after `turning_point` moves, or else at its end."""
    last, moves = len(history) - 1, ["", *write_moves(history)]
    plies = sorted({*range(0, last, 1 + last // _MOST_BOARDS), last, turning_point or last})
    boards = []
    for ply in plies:
        caption = f"Move {ply}: {moves[ply]}." if ply else "The start."
        caption += " Here the game turned, in the agent's opinion." * (ply == turning_point)
        caption += f" It is over, {describe_totals(history[ply])}." if history[ply].is_over else ""
        view = view_of(history[max(ply - 1, 0) : ply + 1], has_targets=False)
        boards.append(
            {
                "view": view,
                "text": text_for_a_page(history[ply], view),
                "caption": caption,
            }
        )
    return {"name": name, "boards": boards, "first": plies.index(turning_point or last)}
