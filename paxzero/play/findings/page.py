"""The insights as one HTML page that needs no other file."""

from collections.abc import Sequence
from html import escape

from paxzero.experiments.html_tables import TABLE_STYLE, html_table
from paxzero.experiments.insights import Insights
from paxzero.notation.explanations import title
from paxzero.play.findings.comparison import side_by_side
from paxzero.play.findings.sections import sections
from paxzero.play.findings.wording import Section
from paxzero.play.web.standalone import replay_of, standalone_page

_STYLE = "<style>h1 { margin-top: 16px; overflow-wrap: anywhere }" + TABLE_STYLE + "</style>"
_ABOUT_THE_REPLAYS = (
    "<h1>Where games turned</h1><p>Each game opens where the agent's opinion changed the most.</p>"
)


def insights_page(all_found: Sequence[Insights]) -> str:
    """For one model, or for several side by side."""
    parts, games = [_section(side_by_side(all_found))] if len(all_found) > 1 else [], []
    for found in all_found:
        name = title(found.games[0].history[0])
        parts += [f"<h1>{escape(name)}</h1><p>{escape(str(found.model.source))}</p>"]
        parts += map(_section, sections(found))
        games += [
            replay_of(f"{found.model.source}, game {n}", history, turning_point)
            for n, (history, turning_point) in enumerate(found.samples, start=1)
        ]
    return standalone_page("paxzero insights", [_STYLE, *parts, _ABOUT_THE_REPLAYS], games)


def _section(section: Section) -> str:
    table = ""
    if section.table:
        header, *rows = section.table
        table = html_table(header, [list(map(escape, row)) for row in rows])
    question, answer = escape(section.question), escape(section.answer)
    return f"<section><h2>{question}</h2><p>{answer}</p>{table}</section>"
