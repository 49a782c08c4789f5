"""`paxzero export`."""

from pathlib import Path

from paxzero.base.errors import shell_words
from paxzero.cli.options import ExportOptions
from paxzero.publish.formats import export


def main(options: ExportOptions) -> None:
    """Write the model in another form."""
    out = Path(options.out).expanduser()
    form = export(
        options.model,
        options,
        out,
        form=options.format,
        all_iterations=options.all_iterations,
        with_state=options.with_state,
        force=options.force,
        hide_source=options.hide_source,
        pyodide=options.pyodide,
    )
    print(f"Exported {options.model} to {out}" + ", an orbax folder" * (form == "orbax"))
    if form == "web":
        server = f"python -m http.server --bind 127.0.0.1 --directory {shell_words(out)}"
        print(f"Any static host can serve it. To try it: {server}")
