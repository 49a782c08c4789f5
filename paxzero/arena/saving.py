"""Writes the games of a match into a folder."""

from collections.abc import Sequence
from pathlib import Path

from paxzero.arena.matches import Game
from paxzero.base.errors import UserError
from paxzero.notation import pgn, position_files, sgf
from paxzero.notation.history import Ending
from paxzero.notation.standard_rules import CHESS, GO, standard_rules
from paxzero.notation.uci import speaks_uci
from paxzero.storage.blueprint import GameBlueprint


def new_folder(name: str | None) -> Path | None:
    """Refuses one that holds anything."""
    folder = Path(name).expanduser() if name else None
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists. Give --save-games a new folder.")
    return folder


def save_game(folder: Path, blueprint: GameBlueprint, game: Game, names: Sequence[str]) -> None:
    """Go as SGF, chess as PGN, and others as JSON. `names` are those of all the players."""
    last, table = game.history[-1], "-vs-".join(str(player + 1) for player in game.table)
    usual = pgn.SUFFIX if speaks_uci(last.env) else ".json"
    suffix = {GO: sgf.SUFFIX, CHESS: pgn.SUFFIX}.get(standard_rules(last.env).name, usual)
    path = folder / f"{table}-game-{game.number + 1:04}{suffix}"
    ending = Ending(tuple(names[seat] for seat in game.seats))
    if game.concession is not None:
        ending = Ending(ending.players, last.player, game.concession.illegal_move is not None)
    position_files.write_game(path, blueprint, game.history, ending)
