"""`paxzero insights`."""

import contextlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from paxzero.arena.saving import new_folder, save_game
from paxzero.base.errors import UserError
from paxzero.cli.game_progress import GameProgress
from paxzero.cli.options import InsightsOptions
from paxzero.cli.signals import Stopped, StopRequests, stop_requests
from paxzero.experiments.insights import Insights, Interrupted, gather_insights
from paxzero.experiments.ranking import Matches
from paxzero.experiments.recorded_games import RecordedGames, sort_records
from paxzero.models.loading import Model, open_model
from paxzero.notation.records import read_records
from paxzero.play.findings.comparison import side_by_side
from paxzero.play.findings.page import insights_page
from paxzero.play.findings.sections import sections
from paxzero.play.findings.wording import Section
from paxzero.play.tables import draw_table
from paxzero.storage import files
from paxzero.storage.run_folder import RunFolder


def main(options: InsightsOptions) -> None:
    """Study each model's game, and print the answers. An interrupt keeps those so far."""
    if options.records and options.save_games:
        raise UserError("With --records the agent plays no games of its own for --save-games.")
    out, folder = Path(options.out or "").expanduser(), new_folder(options.save_games)
    if options.out:
        files.check_free(out, options.force)
    # Whatever a user's game prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr):
        models = [open_model(path, options) for name in options.models for path in _models_at(name)]
        records = [_read(options.records, model) if options.records else None for model in models]
        with stop_requests() as requests:
            all_found = _gather(models, records, options, requests)
            for index, found in enumerate(all_found, start=1):
                for game in found.games if folder else ():
                    place = Path(folder or "", str(index) * (len(models) > 1))
                    save_game(place, found.model.blueprint, game, [str(found.model.source)])
            if options.out and all_found:
                page = insights_page(all_found)
                with files.new_file(out, options.force) as file:
                    file.write(page.encode(errors="replace"))
                print(f"Wrote {out}")
    if all_found:
        print(_as_json(all_found, len(models)) if options.as_json else _as_words(all_found))
    if requests.received():
        raise Stopped(requests.signal_number)


def _read(source: str, model: Model) -> RecordedGames:
    entries = read_records(Path(source).expanduser(), model.blueprint, model.env, "boards")
    return sort_records(entries, source)


def _gather(
    models: Sequence[Model],
    records: Sequence[RecordedGames | None],
    options: InsightsOptions,
    requests: StopRequests,
) -> list[Insights]:
    all_found = []
    with contextlib.closing(GameProgress(requests)) as progress, contextlib.suppress(Stopped):
        matches = Matches(options.num_games, options.num_simulations, options.seed, progress)
        try:
            for model, recorded in zip(models, records, strict=True):
                if len(models) > 1:
                    progress.begin(f"Studying {model.source}", 0)
                all_found.append(gather_insights(model, matches, recorded))
        except Interrupted as interrupt:
            all_found.append(interrupt.found)
    return all_found


def _as_json(all_found: Sequence[Insights], num_models: int) -> str:
    objects = [found.as_dict() for found in all_found]
    return json.dumps(objects[0] if num_models == 1 else {"models": objects})


def _as_words(all_found: Sequence[Insights]) -> str:
    if len(all_found) == 1:
        return "\n\n".join(map(_as_text, sections(all_found[0])))
    warnings = [f"Warning, on {f.model.source}: {w}" for f in all_found for w in f.warnings]
    return "\n".join([_as_text(side_by_side(all_found)), *warnings])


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
