"""A view in the terminal, and its moves named by the cells that are clicked."""

import collections
import itertools
from collections.abc import Iterator
from typing import Any

from paxzero.kit.views import View

Shape = dict[str, Any]
_MARKS = "XOYZWVUT"  # for each seat


def as_text(view: View) -> str:
    """X is the first player. The last move is in brackets."""
    cells = [cell for cell in view.get("cells", ()) if not cell.get("is_gap")]
    lines = _board_lines(cells, view.get("labels", ()), view.get("edges", ()))
    sides = [str(side) for side in view.get("sides", ())]
    has_owners = any(_owner(cell) is not None for cell in cells)
    if has_owners and sides and sides != list(_MARKS[: len(sides)]):
        lines.append(", ".join(f"{_mark(i)} is {side}" for i, side in enumerate(sides)) + ".")
    for panel in view.get("panels", ()):
        items = ", ".join(map(_item_text, panel.get("items", ()))) or "none"
        separator = ":\n" if "\n" in items else ": "
        lines.append(f"{panel['label']}{separator}{items}" if panel.get("label") else items)
    return "\n".join(lines)


def names_by_cells(view: View) -> dict[int, str]:
    """Such as c3 or b1b2, for the actions that named cells alone tell apart."""
    names = {(cell["x"], cell["y"]): cell.get("name") for cell in view.get("cells", ())}
    found = {}
    for target in view.get("targets", ()):
        clicks = target.get("clicks") or [click for click in (target.get("from"), target) if click]
        cells = [None if isinstance(c, str) else names.get((c["x"], c["y"])) for c in clicks]
        if all(cells) and all(click.get("height", 1) <= 1 for click in clicks):
            found[target["action"]] = "".join(map(str, cells))
    counts = collections.Counter(found.values())
    return {action: name for action, name in found.items() if counts[name] == 1}


def _board_lines(cells: list[Shape], labels: list[Shape], edges: list[Shape]) -> list[str]:
    texts = [_cell_text(cell) for cell in cells]
    width = max(map(len, texts), default=1)
    words = [
        (
            cell["x"],
            cell["y"],
            f"[{text:>{width}}]" if cell.get("is_last") else f" {text:>{width}} ",
        )
        for cell, text in zip(cells, texts, strict=True)
    ]
    words += [(label["x"], label["y"], f" {label['text']!s:>{width}} ") for label in labels]
    strokes = [pair for edge in edges for pair in itertools.pairwise(edge["points"])]
    places = [(x, y) for x, y, _ in words] + [end for stroke in strokes for end in stroke]
    if not places:
        return []
    has_halves = any(x % 1 for x, _ in places)
    scale = width + 2 + has_halves * (2 - width % 2)  # characters for each cell
    left = min(x for x, _ in places)
    heights = {round(y, 2) for _, y, _ in words} | {
        round(a[1], 2) for a, b in strokes if a[1] == b[1]
    }
    heights |= {round((a[1] + b[1]) / 2, 2) for a, b in strokes if abs(a[1] - b[1]) == 1}
    rows: dict[float, dict[int, str]] = {y: {} for y in sorted(heights)}
    for x, y, word in words:
        start = round((x - left) * scale) + (width + 2) // 2 - len(word) // 2
        rows[round(y, 2)] |= {start + i: letter for i, letter in enumerate(word) if letter != " "}
    for ends in strokes:
        (x, y), (x2, y2) = ((round((x - left) * scale) + (width + 2) // 2, y) for x, y in ends)
        for row, column, letter in _stroke(sorted((x, x2)), sorted((y, y2)), list(rows)):
            rows[row][column] = letter if rows[row].get(column, letter) == letter else "+"
    first = min(0, *(column for row in rows.values() for column in row))
    return [
        "".join(row.get(i, " ") for i in range(first, max(row, default=0) + 1)).rstrip()
        for row in rows.values()
    ]


def _stroke(xs: list[int], ys: list[float], rows: list[float]) -> Iterator[tuple[float, int, str]]:
    """The characters of a line that is level or upright. One with no length is a dot."""
    if ys[0] == ys[1]:
        letter = "+" if xs[0] == xs[1] else "-"
        yield from ((round(ys[0], 2), x, letter) for x in range(xs[0], xs[1] + 1))
    elif xs[0] == xs[1]:
        yield from ((y, xs[0], "|") for y in rows if ys[0] < y < ys[1])


def _cell_text(cell: Shape) -> str:
    level, territory = cell.get("level"), cell.get("territory")
    empty = "." if territory is None or "piece" in cell else _mark(territory).lower()
    return f"{level or ''}{_content(cell, '')}" or empty


def _item_text(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item)
    label, count = item.get("label"), item.get("count")
    return (
        f"{label} " * (label is not None) + _content(item, " ") + f" x{count}" * (count is not None)
    )


def _content(thing: Shape, separator: str) -> str:
    piece = thing.get("piece")
    parts = [thing.get(key) for key in ("colour", "symbol", "die", "card", "text", "seeds")]
    if thing.get("card") and thing.get("text"):
        parts[-2] = f"({thing['text']})"
    parts.insert(0, None if piece is None else _mark(piece))
    parts = [
        str(part).replace("\n", "; ") if thing.get("card") and part else part for part in parts
    ]
    return separator.join(dict.fromkeys(str(part) for part in parts if part not in (None, "")))


def _owner(cell: Shape) -> int | None:
    return cell.get("territory") if cell.get("piece") is None else cell["piece"]


def _mark(seat: int) -> str:
    return _MARKS[seat] if seat < len(_MARKS) else f"P{seat + 1}"
