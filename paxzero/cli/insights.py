"""`paxzero insights`."""

import contextlib
import json
import sys
from pathlib import Path

from paxzero.arena.saving import new_folder, save_game
from paxzero.cli.arena import with_progress
from paxzero.cli.options import InsightsOptions
from paxzero.experiments.insights import gather_insights
from paxzero.experiments.ranking import Matches
from paxzero.play.findings.comparison import side_by_side
from paxzero.play.findings.page import insights_page
from paxzero.play.findings.sections import sections
from paxzero.play.findings.wording import Section
from paxzero.play.tables import draw_table
from paxzero.storage import files
from paxzero.storage.models import open_model
from paxzero.storage.run_folder import RunFolder


def main(options: InsightsOptions) -> None:
    """Play each model against itself, and print the answers."""
    out, folder = Path(options.out or "").expanduser(), new_folder(options.save_games)
    if options.out:
        files.check_free(out, options.force)
    matches = Matches(options.num_games, options.num_simulations, options.seed, with_progress)
    # Whatever a user's game prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr):
        models = [open_model(path, options) for name in options.models for path in _models_at(name)]
        all_found = [gather_insights(model, matches) for model in models]
        if options.out:
            page = insights_page(all_found)
            with files.new_file(out, options.force) as file:
                file.write(page.encode(errors="replace"))
            print(f"Wrote {out}")
    for index, found in enumerate(all_found, start=1):
        for game in found.games if folder else ():
            place = Path(folder or "", str(index) * (len(all_found) > 1))
            save_game(place, found.model.blueprint, game, [str(found.model.source)])
    if options.as_json:
        objects = [found.as_dict() for found in all_found]
        print(json.dumps(objects[0] if len(objects) == 1 else {"models": objects}))
    elif len(all_found) == 1:
        print("\n\n".join(map(_as_text, sections(all_found[0]))))
    else:
        print(_as_text(side_by_side(all_found)))
        for found in all_found:
            print(*(f"Warning, on {found.model.source}: {w}\n" for w in found.warnings), end="")


def _models_at(name: str) -> list[str]:
    """A sweep's folder stands for its runs."""
    runs = [
        path
        for path in sorted(Path(name).expanduser().glob("*"))
        if path.is_dir() and RunFolder(path).iterations()
    ]
    return list(map(str, runs)) or [name]


def _as_text(section: Section) -> str:
    text = f"{section.question} {section.answer}"
    if not section.table:
        return text
    header, *rows = section.table
    return f"{text}\n{draw_table(header, rows, '<' * len(header))}"
