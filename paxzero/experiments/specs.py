"""Named specs in a JSON or TOML file, and the runs that each expands into."""

import hashlib
import itertools
import json
import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from paxzero.base.errors import UserError, did_you_mean
from paxzero.base.settings import PER_COMMAND, TrainSettings
from paxzero.storage.files import read_text

SUFFIXES = (".json", ".toml")
_MAX_BYTES = 2**20
_MAX_RUNS = 10_000
_LONGEST_NAME = 120
_ARGUMENTS = ("game_args", "agent_args")


class Trial(NamedTuple):
    """One combination of a sweep's values."""

    name: str  # such as num_simulations=4,agent_args.width=64
    runs: list[TrainSettings]  # one for each seed

    def folder_name(self, run: TrainSettings) -> str:
        """Readable, different for each run, and harmless in any file system."""
        name = re.sub(r"[^\w.,=+-]+", "_", self.name)
        if name != self.name or len(name) > _LONGEST_NAME:
            name = f"{name[:_LONGEST_NAME]}-{hashlib.sha256(self.name.encode()).hexdigest()[:6]}"
        return f"{name},seed={run.seed}" if self.name else f"seed={run.seed}"


class Spec(NamedTuple):
    """With every run's settings checked."""

    name: str
    origin: str  # the file and the name, for messages
    trials: list[Trial]


def read_spec(path: Path, name: str | None) -> Spec:
    """One spec of a file. A file's only spec needs no name."""
    written = _read_file(path)
    if name is None and len(written) == 1:
        (name,) = written
    if name is None or name not in written:
        problem = "Name a spec" if name is None else f"There is no spec {name!r}"
        raise UserError(f"{problem} in {path}. It has: {', '.join(written)}.")
    return _parse(path, name, written[name])


def read_specs(path: Path) -> Iterator[Spec | UserError]:
    """Each spec of a file, or what is wrong with it."""
    for name, values in _read_file(path).items():
        try:
            yield _parse(path, name, values)
        except UserError as error:
            yield error


@contextmanager
def errors_in(origin: str) -> Iterator[None]:
    """Says where a mistake is, and calls a flag by its key."""
    try:
        yield
    except UserError as error:
        keys = re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), str(error))
        raise UserError(f"{origin}: {keys}") from None


def _read_file(path: Path) -> dict[str, Any]:
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path} is not a spec file, whose name ends in {' or '.join(SUFFIXES)}.")
    text, is_toml = read_text(path, _MAX_BYTES), path.suffix.lower() == ".toml"
    try:
        written = tomllib.loads(text) if is_toml else json.loads(text, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
    if (
        not isinstance(written, dict)
        or not written
        or not all(isinstance(v, dict) for v in written.values())
    ):
        example = '[small] and then game = "..."' if is_toml else '{"small": {"game": "..."}}'
        raise UserError(f"{path} must hold specs, each under its name, such as {example}.")
    return written


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values = {}
    for key, value in pairs:
        if key in values:
            raise UserError(f"the key {key:.80} is there twice.")
        values[key] = value
    return values


def _parse(path: Path, name: str, written: Mapping[str, Any]) -> Spec:
    origin = f"{path}, spec {name:.80}"
    with errors_in(origin):
        values = _unique((_as_key(key), value) for key, value in written.items())
        _check_keys(values, extra=("seeds", "sweep"), barred=set(PER_COMMAND) - {"save_path"})
        if "seed" in values and "seeds" in values:
            raise UserError("Give seed or seeds, not both.")
        seeds = _choices("seeds", values.pop("seeds", [values.pop("seed", 0)]))
        sweep = _read_sweep(values.pop("sweep", {}))
        if len(seeds) * math.prod(map(len, sweep.values())) > _MAX_RUNS:
            raise UserError(f"The sweep and the seeds make more than {_MAX_RUNS:,} runs.")
        if not {"game", "init_from"} & {*values, *sweep}:
            raise UserError("The key game is missing.")
        products = (dict(zip(sweep, p, strict=True)) for p in itertools.product(*sweep.values()))
        trials = [_trial(values, choice, seeds) for choice in products]
        if len({run.seed for run in trials[0].runs}) < len(seeds):
            raise UserError("seeds has a value twice.")
        return Spec(name, origin, trials)


def _as_key(written: str) -> str:
    """A setting may be spelled as its flag is. An argument's name after a dot stays as it is."""
    setting, dot, argument = written.partition(".")
    return setting.strip().lower().lstrip("-").replace("-", "_") + dot + argument


def _check_keys(keys: Iterable[str], extra: Iterable[str], barred: Iterable[str]) -> None:
    known = {*TrainSettings.fields(), *extra}
    for key in keys:
        if key not in known:
            raise UserError(f"Unknown key {key:.80}.{did_you_mean(key, sorted(known))}")
        if key in barred:
            advice = " Use the key seeds." * (key == "seed")
            raise UserError(f"The key {key} cannot be set there.{advice}")


def _read_sweep(written: Any) -> dict[str, list[Any]]:
    if not isinstance(written, dict):
        raise UserError('sweep must give each key a list, as in {"num_simulations": [4, 8]}.')
    pairs: list[tuple[str, Any]] = []
    for key, value in written.items():
        # TOML reads agent_args.width as a table in a table.
        is_nested = isinstance(value, dict) and _as_key(key) in _ARGUMENTS
        pairs += [(f"{key}.{k}", v) for k, v in value.items()] if is_nested else [(key, value)]
    sweep = _unique((_as_key(key), value) for key, value in pairs)
    settings = (key for key in sweep if "." not in key or key.partition(".")[0] not in _ARGUMENTS)
    _check_keys(settings, extra=(), barred=("seed", *PER_COMMAND))
    return {key: _choices(f"sweep.{key}", values) for key, values in sweep.items()}


def _choices(key: str, values: Any) -> list[Any]:
    if not isinstance(values, list) or not values:
        raise UserError(f"{key} must be a list of one or more values, not {values!r:.80}.")
    if len(set(map(_as_text, values))) < len(values):
        raise UserError(f"{key} has a value twice.")
    return values


def _trial(shared: Mapping[str, Any], choice: Mapping[str, Any], seeds: list[Any]) -> Trial:
    values = {**shared, **{key: value for key, value in choice.items() if "." not in key}}
    values = TrainSettings.parse(values, as_flags=False).model_dump(exclude_unset=True)
    for key, value in choice.items():
        setting, _, argument = key.partition(".")
        if argument:
            values[setting] = {**values.get(setting, {}), argument: value}
    runs = [TrainSettings.parse({**values, "seed": seed}, as_flags=False) for seed in seeds]
    return Trial(",".join(f"{key}={_as_text(value)}" for key, value in choice.items()), runs)


def _as_text(value: Any) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )
