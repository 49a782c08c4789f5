"""`paxzero report`."""

import sys
from contextlib import closing
from pathlib import Path

from paxzero.cli.game_progress import GameProgress
from paxzero.cli.options import ReportOptions
from paxzero.experiments.ranking import Matches
from paxzero.experiments.report_page import BEGINNING, render_page
from paxzero.experiments.run_summary import add_ratings, learning_problems, read_runs
from paxzero.storage import files


def main(options: ReportOptions) -> None:
    """Rate some iterations of each run, and write the page."""
    out = Path(options.out).expanduser()
    replace = options.force or _is_a_report(out)
    files.check_free(out, replace)
    runs = read_runs([Path(name).expanduser() for name in options.runs])
    with closing(GameProgress()) as progress:
        matches = Matches(options.num_games, options.num_simulations, options.seed, progress)
        notes = add_ratings(runs, options.game, options.agent, matches) if options.num_games else []
    for note in [*learning_problems(runs), *notes]:
        print(f"Warning: {note}", file=sys.stderr)
    page = render_page(runs, options.num_games, options.num_simulations, notes)
    with files.new_file(out, replace) as file:
        file.write(page.encode(errors="replace"))
    print(f"Wrote {out}")


def _is_a_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with files.explaining_os_errors("read", path), path.open("rb") as file:
        return file.read(len(BEGINNING)) == BEGINNING.encode()
