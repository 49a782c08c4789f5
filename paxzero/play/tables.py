"""Tables as text."""

from collections.abc import Sequence


def draw_table(header: Sequence[str], rows: Sequence[Sequence[object]], alignment: str) -> str:
    """`alignment` has a < or > for each column."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(alignment, widths, strict=True))
    return "\n".join(layout.format(*row).rstrip() for row in cells)


def number(value: float) -> str:
    """A score, with about four digits and no exponent."""
    return f"{value:z,.0f}" if abs(value) >= 1000 else f"{round(value, 4):z.4g}"
