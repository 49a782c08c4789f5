"""Pages that need no server and no other file: a game's insights, and games to replay."""

import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from paxzero.experiments.insights import Insights, Sample
from paxzero.notation.explanations import title
from paxzero.notation.grid_picture import view_of
from paxzero.notation.history import History
from paxzero.notation.written_moves import draw_board, write_moves
from paxzero.play.findings.comparison import side_by_side
from paxzero.play.findings.sections import sections
from paxzero.play.findings.wording import Section
from paxzero.play.text import describe_totals

STATIC = Path(__file__).with_name("static")
_MOST_BOARDS = 200  # of one game. A longer one shows evenly spaced boards.
_STYLE = """
section { margin-top: 12px; overflow-x: auto } #board { max-width: 420px } #ply { width: 100% }
th, td { padding: 2px 14px 2px 0; text-align: left }
pre { display: inline-block; margin-right: 24px }
"""


def insights_page(all_found: Sequence[Insights]) -> str:
    """For one model, or for several side by side."""
    parts, games = [_section(side_by_side(all_found))] if len(all_found) > 1 else [], []
    for found in all_found:
        name = title(found.games[0].history[0])
        parts += [f"<h1>{escape(name)}</h1><p>{escape(str(found.model.source))}</p>"]
        parts += [*map(_section, sections(found)), _turning_points(found.samples)]
        games += [
            _game(f"{found.model.source}, game {n}", history, turning_point)
            for n, (history, turning_point) in enumerate(found.samples, start=1)
        ]
    return _page("paxzero insights", parts, games)


def game_page(history: History) -> str:
    """It opens at the last board."""
    return _page(title(history[0]), [], [_game(title(history[0]), history, None)])


def _page(name: str, parts: Sequence[str], games: Sequence[dict[str, Any]]) -> str:
    styles, modules = (
        "".join((STATIC / file).read_text("utf-8") for file in files)
        for files in (("page.css", "board.css"), ("dom.js", "picture.js", "replay.js"))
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


def _section(section: Section) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for index, row in enumerate(section.table)
        for tag in ["td" if index else "th"]
    )
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    question, answer = escape(section.question), escape(section.answer)
    return f"<section><h2>{question}</h2><p>{answer}</p><table>{table}</table></section>"


def _turning_points(samples: Sequence[Sample]) -> str:
    boards = [
        f"<pre>Game {n}, after move {ply}\n"
        f"{escape(draw_board(history[ply], history[ply - 1]))}</pre>"
        for n, (history, ply) in enumerate(samples, start=1)
        if ply
    ]
    heading = "<h2>Where games turned, in the agent's opinion</h2>"
    return f"<section>{heading}{''.join(boards)}</section>" * bool(boards)


def _game(name: str, history: History, turning_point: int | None) -> dict[str, Any]:
    last, moves = len(history) - 1, ["", *write_moves(history)]
    plies = sorted({*range(0, last, 1 + last // _MOST_BOARDS), last, turning_point or last})
    boards = []
    for ply in plies:
        caption = f"Move {ply}: {moves[ply]}." if ply else "The start."
        caption += " Here the game turned, in the agent's opinion." * (ply == turning_point)
        caption += f" It is over, {describe_totals(history[ply])}." if history[ply].is_over else ""
        view = view_of(history[max(ply - 1, 0) : ply + 1])
        boards.append(
            {"view": view, "text": None if view else draw_board(history[ply]), "caption": caption}
        )
    return {"name": name, "boards": boards, "first": plies.index(turning_point or last)}
