"""Changes to the fields of run.json, of an export's record and of a sweep's spec.json."""

from typing import Any

Fields = dict[str, Any]

_DROPPED_SETTINGS = ("wandering",)
# What a run did before these settings existed
_IN_EARLIER_RUNS = {
    "replay_candidates": 1,
    "shallow_search": False,
    "varied_openings": False,
    "branching": 0,
    "value_loss": "squared",
    "hindsight": 0,
    "sparring": False,
    "max_legal_moves": None,
}


def with_the_open_spiel_adapter_s_version(record: Fields) -> Fields:
    """Before 0.3.0 the adapter had no such argument, and its observations did not show the seat."""
    if record["game"] != "games.open_spiel_adapter.OpenSpielGame":
        return record
    return record | {"game_args": {"adapter_version": 1} | record["game_args"]}


def with_the_settings_that_came_later(record: Fields) -> Fields:
    """A run goes on as it began, and not with today's defaults."""
    settings = record["settings"]
    return record | {"settings": _IN_EARLIER_RUNS | settings} if settings else record


def without_dropped_settings(record: Fields) -> Fields:
    """A run goes on without the mechanisms that have been deleted."""
    kept = {key: value for key, value in record["settings"].items() if key not in _DROPPED_SETTINGS}
    return record | {"settings": kept}
