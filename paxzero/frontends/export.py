"""`paxzero export`."""

from pathlib import Path

from paxzero.frontends.options import ExportOptions
from paxzero.storage.models import open_model
from paxzero.storage.orbax_export import ExportRecord, write_export


def main(options: ExportOptions) -> None:
    """Write the model's weights as an orbax checkpoint."""
    model = open_model(options.model, options)
    out = Path(options.out).expanduser()
    record = ExportRecord(**model.blueprint.model_dump(), iteration=model.iteration)
    write_export(out, model.agent, record)
    print(f"Exported {model.source} to {out}")
