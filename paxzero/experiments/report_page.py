"""Runs as one HTML page that needs nothing else."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from paxzero.experiments.charts import Line, colour_of, draw_chart
from paxzero.experiments.run_summary import RunSummary

BEGINNING = (
    '<!doctype html>\n<meta charset="utf-8">\n<meta name="generator" content="paxzero report">\n'
)

_CHARTS = (
    ("policy_loss", "Policy loss", ""),
    ("value_loss", "Value loss", ""),
    ("score_vs_random", "Score against random moves", "share"),
    ("mean_score", "Self-play: mean score", ""),
    ("first_player_wins", "Self-play: the first player wins", "share"),
    ("draws", "Self-play: draws", "share"),
    ("second_player_wins", "Self-play: the second player wins", "share"),
    ("game_length", "Moves a game", "count"),
    ("positions_per_second", "Positions a second", "count"),
    ("learning_rate", "Learning rate", ""),
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2330; background: #fff;
       max-width: 1180px; margin: 0 auto; padding: 8px 20px 40px; overflow-wrap: anywhere }
h2 { margin: 28px 0 6px; font-size: 19px } h3 { margin: 10px 0 0; font-size: 15px }
p { margin: 4px 0; color: #4b5565 } svg { width: 100%; height: auto }
.charts { display: grid; gap: 4px 20px;
          grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)) }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-size: 14px }
th, td { padding: 3px 14px 3px 6px; text-align: left; border-bottom: 1px solid #e4e7ec }
th, td { overflow-wrap: normal } td:first-child { overflow-wrap: anywhere }
@media (max-width: 600px) {
  body { padding: 8px } table { font-size: 12px } th, td { padding: 3px }
}
.differs { background: #fff4cc } .differs th::after { content: " (differs)"; font-weight: 400 }
i { display: inline-block; width: 20px; height: 5px; margin-right: 7px; vertical-align: middle }
"""


def render_page(
    runs: Sequence[RunSummary], num_games: int, num_simulations: int, notes: Sequence[str]
) -> str:
    """The numbers are those of the rating games, and the `notes` are plain text."""
    how_rated = (
        f"One fit over the iterations shown, with 95% intervals; 0 Elo is their mean. Pairs played "
        f"{num_games} games at {num_simulations} simulations a move."
    )
    colours = _colours(runs)
    labels = [
        f'<i style="background:{colour}"></i>{escape(run.name)}'
        for run, colour in zip(runs, colours, strict=True)
    ]
    charts = (_metric_chart(runs, colours, *chart) for chart in _CHARTS)
    parts = [
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>paxzero report</title>\n<style>{_STYLE}</style>\n<h1>paxzero report</h1>",
        _overview(runs, labels),
        *(f"<p>{escape(note)}</p>" for note in notes),
        *_rating_charts(runs, colours, how_rated),
        f'<h2>Training</h2>\n<div class="charts">{"".join(charts)}</div>',
        f"<h2>Settings</h2>\n{_settings(runs, labels)}",
    ]
    return BEGINNING + "\n".join(parts) + "\n"


def _colours(runs: Sequence[RunSummary]) -> list[str]:
    """Runs that differ only in their seed share a hue, if there is more than one such trial."""
    incidental = dict.fromkeys(["seed", "git commit"])
    trials = [json.dumps(run.settings | incidental, sort_keys=True) for run in runs]
    kinds = list(dict.fromkeys(trials))
    if len(kinds) == 1:
        return [colour_of(i, i // 10) for i in range(len(runs))]
    return [
        colour_of(kinds.index(trial), trials[:i].count(trial)) for i, trial in enumerate(trials)
    ]


def _overview(runs: Sequence[RunSummary], labels: Sequence[str]) -> str:
    games = list(dict.fromkeys(run.game for run in runs))
    tables = []
    for game in games:
        of_game = [
            (run, label) for run, label in zip(runs, labels, strict=True) if run.game == game
        ]
        unit = of_game[0][0].rating_unit
        rows = [
            _row(["Run", "Iterations", "Minutes", "Positions", f"Last {unit} (95% interval)"], "th")
        ]
        for run, label in of_game:
            last = run.metrics[-1] if run.metrics else {"iteration": 0, "seconds": 0}
            layout = (
                "{:+z.0f} ({:+z.0f} to {:+z.0f})" if unit == "Elo" else "{:.5g} ({:.5g} to {:.5g})"
            )
            rating = layout.format(*run.ratings[max(run.ratings)]) if run.ratings else ""
            minutes, positions = f"{last['seconds'] / 60:.1f}", f"{last.get('positions') or 0:,}"
            rows.append(_row([label, last["iteration"], minutes, positions, rating], "td"))
        tables.append(f"<h3>{escape(game)}</h3>" * (len(games) > 1) + _table(rows))
    warning = "<p>Each game has a scale of its own, so ratings do not compare across games.</p>"
    return "\n".join(tables) + warning * (len(games) > 1)


def _rating_charts(runs: Sequence[RunSummary], colours: Sequence[str], how_rated: str) -> list[str]:
    by_game: dict[str, list[Line]] = {}
    for run, colour in zip(runs, colours, strict=True):
        if run.ratings:
            minutes = {row["iteration"]: run.minutes_of_training(row) for row in run.metrics}
            iterations = sorted(run.ratings)
            elos, lows, highs = zip(*map(run.ratings.__getitem__, iterations), strict=True)
            line = Line(colour, [minutes[n] for n in iterations], elos, (lows, highs))
            by_game.setdefault(f"{run.rating_unit.capitalize()}: {run.game}", []).append(line)
    return [
        f"<h2>{escape(game)}</h2>\n<p>{escape(how_rated)}</p>" + draw_chart(lines, "", wide=True)
        for game, lines in by_game.items()
    ]


def _metric_chart(
    runs: Sequence[RunSummary], colours: Sequence[str], key: str, title: str, unit: str
) -> str:
    lines = []
    for run, colour in zip(runs, colours, strict=True):
        if rows := [row for row in run.metrics if row.get(key) is not None]:
            values, interval = np.array([row[key] for row in rows]), None
            if key == "mean_score":
                margins = np.array([row.get("score_margin") or 0 for row in rows])
                interval = (values - margins).tolist(), (values + margins).tolist()
            lines.append(
                Line(colour, list(map(run.minutes_of_training, rows)), values.tolist(), interval)
            )
    return f"<div><h3>{title}</h3>{draw_chart(lines, unit)}</div>" if lines else ""


def _settings(runs: Sequence[RunSummary], labels: Sequence[str]) -> str:
    """Those that differ come first, run by run."""
    names = dict.fromkeys(name for run in runs for name in run.settings)
    values = {name: [escape(_as_text(run.settings.get(name))) for run in runs] for name in names}
    differing = [name for name in names if len(set(values[name])) > 1]
    shared = [
        f"<tr><th>{escape(n)}</th><td>{values[n][0]}</td></tr>" for n in names if n not in differing
    ]
    if not differing:
        return _table(shared)
    heads = "".join(f"<th>{escape(name)}</th>" for name in differing)
    rows = [f'<tr class="differs"><td></td>{heads}</tr>']
    for i, label in enumerate(labels):
        rows.append(_row([label, *(values[name][i] for name in differing)], "td"))
    return f"{_table(rows)}\n<h3>The same in all runs</h3>\n{_table(shared)}"


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={item}" for name, item in value.items())
    return "" if value is None else str(value)


def _row(cells: Sequence[object], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


def _table(rows: Sequence[str]) -> str:
    return f'<div class="scroll"><table>{"".join(rows)}</table></div>'
