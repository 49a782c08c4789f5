"""Tables in HTML that can be read on a phone without scrolling sideways."""

from collections.abc import Sequence
from html import escape

_MOST_COLUMNS_ON_A_PHONE = 4

# On a narrow screen, each row of a wide table becomes a block whose cells carry their own labels.
TABLE_STYLE = """
.scroll { overflow-x: auto } table { margin-top: 6px; border-collapse: collapse; font-size: 14px }
th, td { padding: 4px 14px 4px 6px; text-align: left; vertical-align: top;
         border-bottom: 1px solid #8884 }
td:first-child { min-width: 5em; overflow-wrap: anywhere }
@media (max-width: 700px) {
  table { width: 100% } th, td { padding: 4px } td { overflow-wrap: anywhere }
  .wide thead, .wide td:empty { display: none }
  .wide tr { display: block; padding: 6px 0; border-bottom: 1px solid #8884 }
  .wide td { display: flex; gap: 12px; padding: 1px 4px; border: 0 }
  .wide td::before { content: attr(data-label); flex: 0 0 42%; opacity: .75; font-weight: 400 }
  .wide td:first-child { font-weight: 600 }
}
"""


def html_table(header: Sequence[str], rows: Sequence[Sequence[str]], css_class: str = "") -> str:
    """The `header` is plain text, and the cells of the `rows` are HTML."""
    labels = [escape(label) for label in header]
    head = "".join(f"<th>{label}</th>" for label in labels)
    body = "".join(f"<tr>{_cells(labels, row)}</tr>" for row in rows)
    classes = css_class + " wide" * (len(header) > _MOST_COLUMNS_ON_A_PHONE)
    return (
        f'<div class="scroll"><table class="{classes.strip()}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _cells(labels: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip(labels, row, strict=True)
    return "".join(f'<td data-label="{label}">{cell}</td>' for label, cell in pairs)
