"""The commands behind docs/benchmarks.md. `python -m benchmarks` lists them.

Each module here is one benchmark, and has:

- a docstring, whose first line is the question that it answers;
- `add_options(parser)`, which declares its flags;
- `measure(options)`, which yields the rows of its table as dicts.

`shared/` has what several of them use, and `judges/` the solvers and engines that they measure by.
"""

from collections.abc import Iterator
from typing import Any

Rows = Iterator[dict[str, Any]]
