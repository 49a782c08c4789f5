"""What the survey of natural rules found, in a few plain lines."""

from collections.abc import Iterable

from paxzero.game.natural.encoding import OUTCOMES, PENDING_MOVE, Encoding, Reading
from paxzero.game.natural.reader import COUNT

_TURNS = (
    *("", "turned half round", "turned a quarter round", "turned a quarter round"),
    *("turned upside down", "mirrored", "mirrored on its diagonal", "mirrored on its diagonal"),
)


def summarise_encoding(encoding: Encoding) -> str:
    """For the start of a run, and for the checker."""
    lines = [*_observation(encoding), _moves(encoding), _ends(encoding), _decks(encoding)]
    return "\n  ".join(["Read from the rules:", *filter(None, lines)])


def _listed(names: Iterable[str]) -> str:
    kept = [name for name in dict.fromkeys(names) if name not in (PENDING_MOVE, OUTCOMES)]
    return ", ".join(kept)


def _observation(encoding: Encoding) -> list[str]:
    if encoding.own_observation_size:
        return ["The class has its own observation."]
    board, parts, view = encoding.board, encoding.reading.parts, encoding.views[-1]
    on_board, beside = (
        _listed(key[0] for key in keys) for keys in (encoding.planes, encoding.things)
    )
    kind = f"{board.num_cells - len(board.holes)} hexagons" * board.is_hexagonal
    unread = _listed(name for name, part in parts.items() if part.how in ("ignored", "constant"))
    swapped = _listed(
        path.partition("/")[0] or _listed(view.renamed[path]) for path in view.renamed
    )
    changes = [
        f"the players change places in {swapped}" * bool(swapped),
        f"the board is {_TURNS[view.turn]}" * bool(view.turn),
    ]
    return [
        f"The board has {kind or f'{board.rows}x{board.columns} cells'}, and holds {on_board}."
        if board.num_cells
        else "There is no board.",
        f"{'Beside it are' if board.num_cells else 'The network reads'} {beside}." * bool(beside),
        f"Left out, as constants, logs or repeats: {unread}." * bool(unread),
        f"For the mover's view, {' and '.join(filter(None, changes))}." * any(changes),
    ]


def _moves(encoding: Encoding) -> str:
    moves = encoding.moves
    chance = f" Chance has up to {encoding.num_outcomes} outcomes." * bool(encoding.num_outcomes)
    if moves.numbered:
        return f"There are {len(moves.numbered)} different moves.{chance}"
    parts = ["cells"] * bool(moves.cell_places) + [f"{len(moves.words):,} words"] * bool(
        moves.words
    )
    return f"A move is judged by what it names: {' and '.join(parts) or 'its words'}.{chance}"


def _ends(encoding: Encoding) -> str:
    lowest, highest = encoding.return_range
    results = (
        "The highest result wins"
        if encoding.compares_scores
        else f"Results count from {lowest:g} to {highest:g}"
    )
    return f"{results}, and a game is cut off after {encoding.max_num_steps:,} moves."


def _decks(encoding: Encoding) -> str:
    """In a game with chance, a long, ordered list of changing length may be a shuffled deck."""

    def has_one(reading: Reading) -> bool:
        is_one = reading.how == "items" and {COUNT, "-2", "3"} <= reading.parts.keys()
        return is_one or any(map(has_one, reading.parts.values()))

    names = _listed(name for name, part in encoding.reading.parts.items() if has_one(part))
    return (
        f"The agent knows the order of {names}. If that is a secret, draw each card with "
        "self.chance when it is turned up."
    ) * bool(names and encoding.num_outcomes)
