"""What the study found, in plain words."""

from paxzero.study.structure import ActionCells, Structure
from paxzero.study.study import Study

_MOST_VALUES_LISTED = 8


def summarise(study: Study) -> str:
    """A few lines."""
    structure = study.structure
    found = [
        _board(structure),
        _named_moves(structure)
        or (_actions(structure.action_cells) if structure.board.grid else None),
        _unused_actions(structure),
        _wins(structure),
        _relabelling(structure),
        _symmetries(study),
        f"A game lasts {structure.game_length:.0f} moves, with {structure.num_legal_actions:.0f} "
        f"to choose from. A move takes {study.seconds_per_move * 1e6:,.1f} microseconds.",
    ]
    lines = [f"Found in {study.num_games:,} random games:", *filter(None, found)]
    return "\n  ".join(lines)


def _board(structure: Structure) -> str:
    board = structure.board
    values = sorted({value for plane in board.planes for value in plane.values})
    if len(values) <= _MOST_VALUES_LISTED:
        held = f"the values {', '.join(f'{value:g}' for value in values)}"
    else:
        held = f"values from about {values[0]:g} to {values[-1]:g}"
    if not board.grid:
        return f"The observation is no grid, but a list with {held}. Each gets its own scale."
    shape = "x".join(map(str, board.grid)) if len(board.grid) > 1 else f"row of {board.grid[0]}"
    planes = f" in {len(board.planes)} planes" * (len(board.planes) > 1)
    others = f" {len(board.others)} more numbers stand beside it." * bool(board.others)
    return f"The board is a {shape}{' grid' * (len(board.grid) > 1)}, with {held}{planes}.{others}"


def _named_moves(structure: Structure) -> str | None:
    if not (named := structure.named_moves):
        return None
    if not named.tables:
        return "A move is judged by the cells and words in it."
    count = sum(min(row[:2]) >= 0 for row in named.tables[0])
    return (
        f"Of the {structure.num_actions:,} actions, {count:,} move from cell to cell, and are "
        "judged by those cells."
    )


def _actions(cells: ActionCells) -> str:
    if cells.drops:
        return "An action drops a stone onto the first free one of its cells."
    pairs = list(zip(cells.fills, cells.empties, strict=True))
    counts = {
        "move from cell to cell": sum(bool(to and source) for to, source in pairs),
        "fill cells of their own": sum(bool(to and not source) for to, source in pairs),
        "empty cells of their own": sum(bool(source and not to) for to, source in pairs),
    }
    kinds = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"Of the {len(pairs):,} actions, {kinds or 'none always changes the same cell'}."


def _unused_actions(structure: Structure) -> str | None:
    if not structure.met_actions:
        return None
    count = structure.num_actions - len(structure.met_actions)
    return f"{count:,} actions were never legal, and share a few of the network's outputs."


def _wins(structure: Structure) -> str | None:
    if lines := structure.lines:
        return f"{lines.length} in a row end the game, in {len(lines.directions)} directions."
    if chain := structure.connection:
        return (
            f"A chain between two edges wins, where a cell has {len(chain.neighbours)} neighbours."
        )
    if structure.forecast == "stones":
        return "The count of stones decides, so the network also learns who ends up on each cell."
    return None


def _relabelling(structure: Structure) -> str | None:
    if not structure.relabelling:
        return None
    return "The second player's view differs from the first's, and is turned to match it."


def _symmetries(study: Study) -> str:
    count = len(study.structure.symmetries)
    if study.symmetries_are_declared:
        return "The game declares its own symmetries."
    if count == 1:
        return "No turn or reflection of the board keeps both the start and the rules."
    return f"A position has {count} symmetric forms, which held when every game was replayed."
