"""All that is known of earlier releases' files. The rest of paxzero sees only today's formats.

A reader passes what it has read to `upgrade`. When a format changes, raise its version, and add a
function and its row to `MIGRATIONS`, with a small file in tests/fixtures. A migration is frozen
once it is released, so it uses none of the engine's code or constants.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from paxzero.storage.migrations import records, states
from paxzero.storage.migrations.bare_weights import EARLIER_DEFAULT_AGENTS, sizes_in
from paxzero.storage.migrations.states import GameFacts

__all__ = ["EARLIER_DEFAULT_AGENTS", "Format", "GameFacts", "sizes_in", "upgrade"]

Format = Literal["model record", "spec record", "training state"]


class Migration(NamedTuple):
    """One change to the content of a file: a record's fields, or a state's arrays, by name."""

    format: Format
    last_version: int  # files up to this version need it
    convert: Callable[..., dict[str, Any]]  # of the content and, for a state, the `GameFacts`


# In the order in which they run. Each function leaves alone what is up to date, since records have
# stayed at version 1.
MIGRATIONS = (
    Migration("model record", 1, records.with_the_open_spiel_adapter_s_version),
    Migration("model record", 1, records.without_dropped_settings),
    Migration("model record", 1, records.with_the_settings_that_came_later),
    Migration("spec record", 1, records.without_dropped_settings),
    Migration("training state", 4, states.with_a_value_for_each_seat),
)


def upgrade(
    format: Format, version: int, content: dict[str, Any], *facts: GameFacts
) -> dict[str, Any]:
    """The `content` of a file of that `version`, as this release would have written it."""
    for migration in MIGRATIONS:
        if migration.format == format and version <= migration.last_version:
            content = migration.convert(content, *facts)
    return content
