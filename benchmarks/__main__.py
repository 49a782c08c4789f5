"""Runs a benchmark by name, and prints its rows."""

import argparse
import ast
import importlib
import json
import sys
from pathlib import Path

from paxzero.base.errors import UserError

SOURCES = {path.stem: path for path in sorted(Path(__file__).parent.glob("[!_]*.py"))}


def question(name: str) -> str:
    """Read from the source, since importing a benchmark may need a package that is missing."""
    docstring = ast.get_docstring(ast.parse(SOURCES[name].read_text(encoding="utf-8")))
    return str(docstring).splitlines()[0]


def run(name: str, words: list[str]) -> None:
    """`words` are the command line after the benchmark's name."""
    benchmark = importlib.import_module(f"benchmarks.{name}")
    parser = argparse.ArgumentParser(
        f"python -m benchmarks {name}", description=benchmark.__doc__, allow_abbrev=False
    )
    benchmark.add_options(parser)
    parser.add_argument("--json", action="store_true", help="print each row as a line of JSON")
    options, unknown = parser.parse_known_args(words)
    if unknown and "training_flags" not in options:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.training_flags = unknown
    for row in benchmark.measure(options):
        as_text = "  ".join(f"{column} {value}" for column, value in row.items())
        print(json.dumps(row) if options.json else as_text, flush=True)


def main(words: list[str]) -> int:
    """The exit status."""
    if not words or words[0] not in SOURCES:
        print("Usage: python -m benchmarks NAME [--help]\n")
        for name in SOURCES:
            print(f"  {name:<18}{question(name)}")
        return 0 if words in ([], ["--help"]) else 2
    try:
        run(words[0], words[1:])
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
