"""Line charts as SVG. No text of a user's goes into them, so none can be taken for markup."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

_INCHES = (3.9, 2.6)  # so that the labels are at least 12 pixels high on a phone
_MOST_POINTS = 1000
_MOST_MARKED_POINTS = 12


class Line(NamedTuple):
    """Against the run's minutes, as --minutes counts them."""

    colour: str
    minutes: Sequence[float]
    values: Sequence[float]
    interval: tuple[Sequence[float], Sequence[float]] | None = None


def colour_of(trial: int, seed: int) -> str:
    """A hue for each trial, and a shade of it for each of its seeds, both counted from 0."""
    red, green, blue, _ = matplotlib.colormaps["tab10"](trial % 10)
    white, dim = ((0, 1), (0.4, 1), (0, 0.62), (0.2, 1), (0, 0.8))[seed % 5]
    shade = [dim * (part + white * (1 - part)) for part in (red, green, blue)]
    return to_hex((shade[0], shade[1], shade[2]))


def draw_chart(lines: Sequence[Line], unit: str) -> str:
    """An <svg> element. The `unit` is "share", "count", or anything else for plain numbers."""
    figure = Figure(figsize=_INCHES, layout="constrained")
    axes = figure.subplots()
    for colour, minutes, values, interval in lines:
        shown = slice(None, None, -len(minutes) // _MOST_POINTS)  # backwards, to keep the last
        marker = "o" if len(minutes) <= _MOST_MARKED_POINTS else ""
        axes.plot(minutes[shown], values[shown], color=colour, marker=marker, markersize=3, lw=1.3)
        if interval:
            axes.fill_between(minutes, *interval, color=colour, alpha=0.12, linewidth=0)
            axes.vlines(minutes, *interval, color=colour, alpha=0.5, linewidth=0.8)
    if unit in ("share", "count"):
        axes.yaxis.set_major_formatter(
            PercentFormatter(1) if unit == "share" else EngFormatter(sep="")
        )
        axes.set_ylim(0, 1.03 if unit == "share" else 1.1 * axes.get_ylim()[1])
    axes.set_xlabel("minutes")
    axes.locator_params(axis="x", nbins=5)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = text.getvalue()
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])  # HTML needs no addresses
