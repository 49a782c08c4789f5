"""Games and positions in files: which format a file has, and the one that is ours, JSON."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, JsonValue, StrictInt

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.models.loading import Model, with_game_args
from paxzero.notation import ggf, pgn, sgf, text_games, wthor
from paxzero.notation.history import Ending, History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.result_text import ORDINALS
from paxzero.notation.standard_rules import standard_rules
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.typed_moves import MAX_MOVES
from paxzero.notation.written_game import WrittenGame, first_game, warn_of_skipping
from paxzero.notation.written_moves import WrittenPosition, state_of, write_moves
from paxzero.storage import files
from paxzero.storage.blueprint import GameBlueprint

_JSON = ".json"
_COLLECTIONS = (pgn.SUFFIX, *sgf.SUFFIXES, ggf.SUFFIX, wthor.SUFFIX)
SUFFIXES = (*text_games.SUFFIXES, *text_games.BOARD_SUFFIXES, _JSON, *_COLLECTIONS)
# A file with any other ending is taken for text, if it is named by itself.
_OTHER_FORMATS = (
    *(".pdn", ".gib", ".ngf", ".ugf", ".psq", ".kif", ".csa", ".cbh", ".cbv", ".si4", ".jsonl"),
    *(".xls", ".xlsx", ".ods", ".parquet", ".npz", ".jou", ".trn"),
)
_PACKED = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".7z", ".rar")
# Sites offer their records as .txt, so these formats are also known by how they begin.
_OPENINGS = {
    ggf.SUFFIX: rb"(\d+ )?\(;\s*GM\[[A-Za-z]",
    sgf.SUFFIX: rb"\(\s*;",
    pgn.SUFFIX: rb'\[\w+ "',
}


class PositionRecord(GameBlueprint):
    """The content of a JSON file."""

    model_config = ConfigDict(extra="forbid", serialize_by_alias=True)

    format_version: int = 2  # which added `position`. A game without one is written as 1.
    game_args: dict[str, JsonValue] = Field(default={})
    players: tuple[str, ...] | None = None  # in the order of their seats
    result: str | float | list[float] | None = None
    board: str | None = Field(default=None, alias="position")  # where the moves begin
    moves: list[StrictInt | str] = Field(max_length=MAX_MOVES)
    state: dict[str, Any] | None = None

    def position(self, origin: Path) -> WrittenPosition:
        """A number is an action, and text is in the game's notation."""
        moves = [move if isinstance(move, str) else f"@{move}" for move in self.moves]
        return WrittenPosition(moves, str(origin), self.state, board=self.board)


def read_record(path: Path) -> PositionRecord:
    """A JSON file, with nothing checked but its form."""
    return files.parse_record(files.read_text(path, text_games.MAX_BYTES), PositionRecord, path)


def read_games(
    path: Path, game: GameBlueprint, start: Board, encoding: str | None = None
) -> Iterator[WrittenGame | UserError]:
    """Each game of a file, or what is wrong with it. Raises UserError for the file as a whole."""
    suffix = _format_of(path)
    if suffix in (*_OTHER_FORMATS, *_PACKED):
        raise unread_format(path)
    if suffix in sgf.SUFFIXES:
        yield from sgf.read_games(path, start.env, encoding)
    elif suffix in _COLLECTIONS:
        reader = {pgn.SUFFIX: pgn, ggf.SUFFIX: ggf, wthor.SUFFIX: wthor}[suffix]
        yield from reader.read_games(path, start)
    elif suffix == _JSON:
        yield _read_json(path, game, start)
    else:
        for entry in text_games.read_games(path, start, game.game_args):
            if isinstance(entry, UserError):
                yield entry
            else:
                yield _mismatch(entry, game.game, game, start.env) or entry


def _format_of(path: Path) -> str:
    """The ending that files like this one have."""
    suffix = path.suffix.lower()
    if suffix in (_JSON, *_COLLECTIONS) or not path.is_file():  # a pipe can be read only once
        return suffix
    with files.explaining_os_errors("read", path), path.open("rb") as file:
        beginning = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((each for each, start in _OPENINGS.items() if re.match(start, beginning)), suffix)


def unread_format(path: Path, num_alike: int = 0) -> UserError:
    """For a file, and `num_alike` more with the same ending."""
    kind = f"{path.suffix[1:].upper()} files" if path.suffix else "files with no ending"
    advice = f"It reads games from {', '.join(SUFFIXES)}."
    return UserError(
        f"{path}{f' and {num_alike:,} more' * bool(num_alike)}: paxzero does not read {kind}. "
        + ("Unpack it first." if path.suffix.lower() in _PACKED else advice)
    )


def changed_arguments(written: WrittenGame, game: GameBlueprint) -> dict[str, Any]:
    """Those that the record gives otherwise than `game` has them."""
    return {k: value for k, value in written.game_args.items() if game.game_args.get(k) != value}


def _read_json(path: Path, game: GameBlueprint, start: Board) -> WrittenGame:
    record, results = read_record(path), ResultReader.for_game(start, ["sign", "seat from 1"])
    names = zip(ORDINALS, record.players or (), strict=False)
    result = StatedResult.of(str(record.result), names, results)
    written = WrittenGame(record.position(path), record.game_args, result)
    if error := _mismatch(written, record.game, game, start.env):
        raise error
    return written


def _mismatch(
    written: WrittenGame, its_class: str, game: GameBlueprint, env: Enviroment
) -> UserError | None:
    """For a record of another class, or with other arguments than the game lets it have."""
    modules, _, names = zip(*(name.rpartition(".") for name in (its_class, game.game)), strict=True)
    # A class may have moved between a script or a notebook and a file.
    is_same_class = names[0] == names[1] and (modules[0] == modules[1] or "__main__" in modules)
    adjustable = env.adjustable_arguments() if has_hook(env, "adjustable_arguments") else ()
    if is_same_class and changed_arguments(written, game).keys() <= set(adjustable):
        return None
    theirs = GameBlueprint(game=its_class, game_args=dict(written.game_args))
    return UserError(
        f"{written.position.origin} is a position of {theirs.describe_game():.200}, not of "
        f"{game.describe_game()}."
    )


def read_game(path: Path, model: Model, encoding: str | None = None) -> tuple[Model, WrittenGame]:
    """A file's first game, and the model with its game arguments."""
    start = Referee(model.env, 1).start
    if _format_of(path) in (*SUFFIXES, *_OTHER_FORMATS, *_PACKED):
        game = first_game(read_games(path, model.blueprint, start, encoding), path)
    else:
        game = _read_json(path, model.blueprint, start)
    return with_game_args(model, **game.game_args), game


def read_for_model(
    path: Path, model: Model, encoding: str | None = None
) -> list[tuple[Model, list[WrittenGame]]]:
    """A file's games in order, in groups that share their game arguments, and so a model."""
    entries = list(read_games(path, model.blueprint, Referee(model.env, 1).start, encoding))
    games = [entry for entry in entries if isinstance(entry, WrittenGame)]
    for error in (entry for entry in entries if isinstance(entry, UserError)):
        # Other files' answers are matched to their lines by their order.
        if not games or _format_of(path) not in _COLLECTIONS:
            raise error
        warn_of_skipping(f"Skipped {error}")
    groups = itertools.groupby(games, lambda game: changed_arguments(game, model.blueprint))
    return [(with_game_args(model, **changes), list(group)) for changes, group in groups]


def _dump_json(game: GameBlueprint, history: History, ending: Ending) -> bytes:
    last, board = history[-1], history[0].set_up_from
    record = PositionRecord(
        format_version=1 if board is None else 2,
        game=game.game,
        game_args=game.game_args,
        players=ending.players,
        result=ending.result_text(last),
        position=board,
        moves=list(write_moves(history)),
        state=state_of(last),
    )
    # A line for each key: the state's long lists would drown the rest.
    fields = record.model_dump(exclude_none=True, by_alias=False)
    lines = [record.model_dump_json(include={name})[1:-1] for name in fields]
    return ("{\n  " + ",\n  ".join(lines) + "\n}\n").encode()


def check_name(path: Path, env: Enviroment, force: bool) -> None:
    """Refuse a name that a game cannot be saved under."""
    suffixes = [_JSON] + [pgn.SUFFIX] * (game_type(env).num_players == 2)
    suffixes += [sgf.SUFFIX] * (standard_rules(env).name in sgf.GAME_NUMBERS)
    if path.suffix.lower() not in suffixes:
        raise UserError(f"The name {path} must end in {' or '.join(suffixes)}.")
    files.check_free(path, force)


def write_game(
    path: Path, game: GameBlueprint, history: History, ending: Ending, force: bool = False
) -> None:
    """In the format that the name's ending says."""
    check_name(path, history[0].env, force)
    dump = {sgf.SUFFIX: sgf.dump, pgn.SUFFIX: pgn.dump}.get(path.suffix.lower())
    content = dump(history, ending) if dump else _dump_json(game, history, ending)
    with files.new_file(path, force) as file:
        file.write(content)
