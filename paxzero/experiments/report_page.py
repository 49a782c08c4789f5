"""Runs as one HTML page that needs nothing else."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from paxzero.base.plurals import counted
from paxzero.experiments.charts import Line, colour_of, draw_chart
from paxzero.experiments.html_tables import TABLE_STYLE, html_table
from paxzero.experiments.run_summary import RunSummary, learning_problems

BEGINNING = (
    '<!doctype html>\n<meta charset="utf-8">\n<meta name="generator" content="paxzero report">\n'
)

_SCORE_CHARTS = (
    ("score_vs_random", "Score against random moves", "share"),
    ("score_vs_earlier", "Score against earlier iterations", "share"),
    ("mean_score", "Self-play: mean score", ""),
)
_TRAINING_CHARTS = (
    ("policy_loss", "Policy loss", ""),
    ("value_loss", "Value loss", ""),
    ("first_player_wins", "Self-play: the first player wins", "share"),
    ("draws", "Self-play: draws", "share"),
    ("second_player_wins", "Self-play: the second player wins", "share"),
    ("game_length", "Moves a game", "count"),
    ("positions_per_second", "Positions a second", "count"),
    ("learning_rate", "Learning rate", ""),
)
_ABOUT_THE_SCORES = (
    "The scores are the network's, without search. An iteration's earlier opponent has trained "
    "half as long, so above 50% means that the run is still improving."
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2330; background: #fff;
       max-width: 1180px; margin: 0 auto; padding: 8px 20px 40px }
h2 { margin: 28px 0 6px; font-size: 19px } h3 { margin: 10px 0 0; font-size: 15px }
p { margin: 4px 0; color: #4b5565 } p, h3 { overflow-wrap: anywhere }
svg { width: 100%; height: auto }
.charts { display: grid; gap: 4px 20px; align-items: end;
          grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)) }
.warning { margin: 8px 0; padding: 8px 12px; border-left: 4px solid #d9480f; background: #fff4e6;
           color: inherit }
.legend span { display: inline-block; margin-right: 16px } .differs { background: #fff4cc }
.run { padding-left: 6px; border-left: 14px solid }
@media (max-width: 700px) { body { padding: 8px } }
"""


def render_page(
    runs: Sequence[RunSummary], num_games: int, num_simulations: int, notes: Sequence[str]
) -> str:
    """The numbers are those of the rating games, and the `notes` are plain text."""
    how_rated = (
        f" The ratings are one fit over the iterations shown, with 95% intervals; 0 Elo is their "
        f"mean. Pairs played {counted(num_games, 'game')} at "
        f"{counted(num_simulations, 'simulation')} a move."
    )
    colours = _colours(runs)
    labels = [
        f'<span class="run" style="border-color:{colour}">{escape(run.name)}</span>'
        for run, colour in zip(runs, colours, strict=True)
    ]
    ratings = _rating_charts(runs, colours)
    scores, training = (
        "".join(_metric_chart(runs, colours, *chart) for chart in charts)
        for charts in (_SCORE_CHARTS, _TRAINING_CHARTS)
    )
    legend = f'<p class="legend">{"".join(labels)}</p>' * (len(runs) > 1)
    parts = [
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>paxzero report</title>\n<style>{_STYLE}{TABLE_STYLE}</style>",
        "<h1>paxzero report</h1>",
        *(f'<p class="warning">{escape(text)}</p>' for text in [*learning_problems(runs), *notes]),
        _overview(runs, labels),
        f"<h2>Is it learning?</h2>\n<p>{_ABOUT_THE_SCORES}{how_rated * bool(ratings)}</p>",
        f'{legend}<div class="charts">{ratings}{scores}</div>',
        f'<h2>Training</h2>\n{legend}<div class="charts">{training}</div>',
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
    by_game: dict[str, list[dict[str, str]]] = {}
    for run, label in zip(runs, labels, strict=True):
        by_game.setdefault(run.game, []).append({"Run": label, **_last_figures(run)})
    tables = []
    for game, rows in by_game.items():
        header = list(dict.fromkeys(column for row in rows for column in row))
        table = html_table(header, [[row.get(column, "") for column in header] for row in rows])
        tables.append(f"<h3>{escape(game)}</h3>" * (len(by_game) > 1) + table)
    warning = "<p>Each game has a scale of its own, so ratings do not compare across games.</p>"
    return "\n".join(tables) + warning * (len(by_game) > 1)


def _last_figures(run: RunSummary) -> dict[str, str]:
    """By the headings of their columns. What was never measured is left out."""
    last = run.metrics[-1] if run.metrics else {"iteration": 0, "seconds": 0}
    figures = {
        "Iterations": f"{last['iteration']:,}",
        "Minutes": f"{_minutes(last):,.2f}",
        "Positions": f"{last.get('positions') or 0:,}",
    }
    for row in run.metrics:
        if (score := row.get("score_vs_random")) is not None:
            figures["Against random moves"] = f"{score:.0%}"
        if (score := row.get("score_vs_earlier")) is not None:
            opponent = row.get("earlier_iteration")
            figures["Against an earlier iteration"] = f"{score:.0%} against iteration {opponent}"
    if run.ratings:
        number = "{:+z.0f}" if run.rating_unit == "Elo" else "{:.5g}"
        rating = f"{number} ({number} to {number})".format(*run.ratings[max(run.ratings)])
        figures[f"Last {run.rating_unit} (95% interval)"] = rating
    return figures


def _minutes(row: dict[str, Any]) -> float:
    """The one clock of the tables and the charts. As in --minutes, start-up counts."""
    return float(row["seconds"]) / 60


def _rating_charts(runs: Sequence[RunSummary], colours: Sequence[str]) -> str:
    by_game: dict[str, list[Line]] = {}
    for run, colour in zip(runs, colours, strict=True):
        if run.ratings:
            minutes = {row["iteration"]: _minutes(row) for row in run.metrics}
            iterations = sorted(run.ratings)
            elos, lows, highs = zip(*map(run.ratings.__getitem__, iterations), strict=True)
            line = Line(colour, [minutes[n] for n in iterations], elos, (lows, highs))
            by_game.setdefault(f"{run.rating_unit.capitalize()}: {run.game}", []).append(line)
    return "".join(_titled_chart(title, lines, "") for title, lines in by_game.items())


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
            lines.append(Line(colour, list(map(_minutes, rows)), values.tolist(), interval))
    return _titled_chart(title, lines, unit) if lines else ""


def _titled_chart(title: str, lines: Sequence[Line], unit: str) -> str:
    return f"<div><h3>{escape(title)}</h3>{draw_chart(lines, unit)}</div>"


def _settings(runs: Sequence[RunSummary], labels: Sequence[str]) -> str:
    """Those that differ come first, run by run."""
    names = dict.fromkeys(name for run in runs for name in run.settings)
    values = {name: [escape(_as_text(run.settings.get(name))) for run in runs] for name in names}
    differing = [name for name in names if len(set(values[name])) > 1]
    same = [(escape(name), values[name][0]) for name in names if name not in differing]
    shared = html_table(("Setting", "Value"), same)
    if not differing:
        return shared
    rows = list(zip(labels, *(values[name] for name in differing), strict=True))
    return (
        f"<h3>Those that differ</h3>\n{html_table(('Run', *differing), rows, 'differs')}\n"
        f"<h3>The same in all runs</h3>\n{shared}"
    )


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={item}" for name, item in value.items())
    return "" if value is None else str(value)
