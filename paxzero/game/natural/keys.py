"""What a reading and a view say about one input's key."""

from collections.abc import Iterator

from paxzero.game.natural.encoding import EVERY, Key, Reading, View


def readings_along(reading: Reading, key: Key) -> Iterator[tuple[str, Reading]]:
    """For each entry of a key, the reading that gave it, with its path."""
    path: list[str] = []
    for name in key:
        while reading.how in ("grid", "cells", "map"):
            path.append(EVERY)
            reading = reading.parts[EVERY]
        yield "/".join(path), reading
        path.append(EVERY if reading.how == "each" else name)
        reading = reading.parts.get(path[-1], Reading("word"))


def in_view(reading: Reading, view: View, key: Key) -> Key:
    """The key that a fact has in the view."""
    steps = zip(readings_along(reading, key), key, strict=True)
    return tuple(view.renamed.get(path, {}).get(name, name) for (path, _), name in steps)


def is_between_cells(reading: Reading, key: Key) -> bool:
    """Is the key's plane one of walls or crossings?"""
    found = False
    for name in key:
        while reading.how in ("grid", "cells", "map"):
            found, reading = found or reading.is_between_cells, reading.parts[EVERY]
        found |= reading.is_between_cells
        reading = reading.parts.get(EVERY if reading.how == "each" else name, Reading("word"))
    return found
