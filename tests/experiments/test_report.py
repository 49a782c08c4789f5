"""The page of `paxzero report`."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import CONNECT_FOUR, read_metrics
from phone import faults_on_a_phone

# The labels of a chart's axis of minutes, and where they and its line's points are drawn
TICKS_AND_POINTS = """
const middle = (element) => { const box = element.getBBox(); return box.x + box.width / 2 };
return [...document.querySelectorAll("svg")].map((chart) => {
  const all = (selector) => [...chart.querySelectorAll(selector)];
  return [
    all('[id^="xtick"] text').map((tick) => [middle(tick), +tick.textContent]),
    all('[id^="axes"] > [id^="line2d"] use').map((point) => +point.getAttribute("x")),
  ];
});
"""


def rewrite_metrics(folder, **columns):
    rows = read_metrics(folder)
    for name, values in columns.items():
        rows = [row | {name: value} for row, value in zip(rows, values, strict=True)]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def cell(browser, label):
    return browser.find_element("css selector", f'td[data-label="{label}"]').text


def test_a_report_stands_alone_marks_differences_and_keeps_text_as_text(cli, run):
    other = shutil.copytree(run, "sweep/<script>$x^$")
    record = json.loads((run / "run.json").read_text())
    record["settings"]["opponent"] = "<img src=x>"
    Path(other, "run.json").write_text(json.dumps(record))
    with Path(other, "metrics.jsonl").open("a") as log:
        log.write('{"iteration": 5, "sec')  # training is in the middle of a line
    cli("report", "run", "sweep", "--num-simulations", 0, "--num-games", 1).success()
    page = Path("report.html").read_text()
    assert page.count("<svg") == 11 and not re.search(r"<script|<img|https?:|<link", page)
    assert '"differs"><thead><tr><th>Run</th><th>opponent</th></tr>' in page
    assert "&lt;img src=x" in page and "<h3>Elo" in page and "played 1 game at" in page

    cli("report", "run", "--num-games", 0).success()
    assert "<h3>Elo" not in Path("report.html").read_text()
    assert "--force" in cli("report", "run", "--out", "run/run.json").refusal()


def test_a_report_says_what_the_log_said_and_has_one_clock(cli, run, browser):
    good = shutil.copytree(run, Path("good"))
    rewrite_metrics(good, score_vs_random=[0.5, 0.6, 0.7, 0.9])
    rewrite_metrics(
        run,
        seconds=[90, 100, 110, 123],  # most of it start-up
        score_vs_random=[0.5, 0.9, 0.5, 0.52],
        score_vs_earlier=[None, 0.4, 0.5, 0.61],
        earlier_iteration=[None, 1, 1, 2],
    )
    result = cli("report", "run", "good", "--num-games", 0)
    browser.get(Path("report.html").absolute().as_uri())
    (warning,) = [found.text for found in browser.find_elements("css selector", ".warning")]
    assert warning.startswith("run: this run has not learned to play. The network scores 52%")
    assert warning in result.err
    assert cell(browser, "Against an earlier iteration") == "61% against iteration 2"
    assert "Score against earlier iterations" in browser.page_source

    cli("report", "run", "--num-games", 0).success()
    browser.refresh()
    assert cell(browser, "Minutes") == "2.05"
    charts = browser.execute_script(TICKS_AND_POINTS)
    assert len(charts) == 10
    for ticks, points in charts:
        minutes_at = np.poly1d(np.polyfit(*zip(*ticks, strict=True), 1))
        assert minutes_at(max(points)) == pytest.approx(2.05, abs=0.01)


def test_a_report_of_two_games_can_be_read_on_a_phone(cli, run, browser):
    other = shutil.copytree(run, "a_run_with_a_name_that_is_far_too_long_for_a_phone,seed=0")
    record = json.loads((run / "run.json").read_text()) | {"game": CONNECT_FOUR, "seed": 7}
    record["settings"] |= {"batch_size": 1, "num_games": 2, "learning_rate": 3}
    Path(other, "run.json").write_text(json.dumps(record))
    cli("report", "run", other, "--num-simulations", 0, "--num-games", 1).success()
    assert faults_on_a_phone(browser, "report.html") == []
    assert browser.page_source.count("<th>Iterations</th>") == 2
    assert "<h3>Elo" in browser.page_source and "do not compare across" in browser.page_source
