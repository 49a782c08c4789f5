"""`paxzero check-specs`."""

from collections.abc import Iterator
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.cli.options import CheckSpecsOptions
from paxzero.experiments.specs import SUFFIXES, Spec, errors_in, read_specs
from paxzero.runs.run import check_settings


def main(options: CheckSpecsOptions) -> None:
    """Print a line for each spec, and fail if one is wrong."""
    paths = [file for name in options.paths for file in _spec_files(Path(name).expanduser())]
    num_wrong = 0
    for result in (result for path in paths for result in _check(path)):
        if isinstance(result, UserError):
            num_wrong += 1
            print(f"FAILED  {result}")
        else:
            counts = len(result.trials), len(result.trials[0].runs)
            print(f"ok      {result.origin}: trials {counts[0]}, seeds {counts[1]}")
    if num_wrong:
        raise UserError(f"Mend the {num_wrong} marked FAILED.")


def _spec_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(f for f in path.glob("[!.]*") if f.suffix.lower() in SUFFIXES and f.is_file())
    if not found:
        raise UserError(f"{path} holds no {' or '.join(SUFFIXES)} file.")
    return found


def _check(path: Path) -> Iterator[Spec | UserError]:
    try:
        specs = list(read_specs(path))
    except UserError as error:
        specs = [error]
    for spec in specs:
        yield spec if isinstance(spec, UserError) else _built(spec)


def _built(spec: Spec) -> Spec | UserError:
    try:
        with errors_in(spec.origin):
            for trial in spec.trials:
                check_settings(trial.runs[0])
    except UserError as error:
        return error
    return spec
