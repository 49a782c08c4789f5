"""Games and positions in files: text and tables, one game as JSON, or games of Go as SGF."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, JsonValue, StrictInt

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation import sgf, text_games
from paxzero.notation.history import Ending, History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.result_text import ORDINALS
from paxzero.notation.standard_rules import is_go
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.typed_moves import MAX_MOVES
from paxzero.notation.written_game import WrittenGame, warn_of_skipping
from paxzero.notation.written_moves import WrittenPosition, state_of, write_moves
from paxzero.storage import files
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.models import Model, with_game_args

SUFFIXES = (".txt", ".csv", ".tsv", ".json", *sgf.SUFFIXES)
# A file with any other ending is taken for text, if it is named by itself.
_OTHER_FORMATS = (
    *(".pgn", ".ggf", ".hsgf", ".obf", ".wtb", ".pdn", ".gib", ".ngf", ".ugf", ".psq", ".jsonl"),
    *(".xls", ".xlsx", ".ods", ".parquet", ".npz", ".zip", ".gz", ".tgz", ".bz2", ".7z"),
)


class PositionRecord(GameBlueprint):
    """The content of a JSON file."""

    model_config = ConfigDict(extra="forbid")

    format_version: int = 1
    game_args: dict[str, JsonValue] = Field(default={})
    players: tuple[str, ...] | None = None  # in the order of their seats
    result: str | float | list[float] | None = None
    moves: list[StrictInt | str] = Field(max_length=MAX_MOVES)
    state: dict[str, Any] | None = None

    def position(self, origin: Path) -> WrittenPosition:
        """A number is an action, and text is in the game's notation."""
        moves = [move if isinstance(move, str) else f"@{move}" for move in self.moves]
        return WrittenPosition(moves, str(origin), self.state)


def read_record(path: Path) -> PositionRecord:
    """A JSON file, with nothing checked but its form."""
    return files.parse_record(files.read_text(path, text_games.MAX_BYTES), PositionRecord, path)


def read_games(
    path: Path, game: GameBlueprint, start: Board, encoding: str | None = None
) -> Iterator[WrittenGame | UserError]:
    """Each game of a file, or what is wrong with it. Raises UserError for the file as a whole."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise unread_format(path)
    if suffix in sgf.SUFFIXES:
        yield from sgf.read_games(path, start.env, encoding)
    elif suffix == ".json":
        yield _read_json(path, game, start)
    else:
        for entry in text_games.read_games(path, start, game.game_args):
            if isinstance(entry, UserError):
                yield entry
            else:
                yield _mismatch(entry, game.game, game, start.env) or entry


def unread_format(path: Path, num_alike: int = 0) -> UserError:
    """For a file, and `num_alike` more with the same ending."""
    kind = f"{path.suffix[1:].upper()} files" if path.suffix else "files with no ending"
    return UserError(
        f"{path}{f' and {num_alike:,} more' * bool(num_alike)}: paxzero does not read {kind}. It "
        f"reads games from {', '.join(SUFFIXES)}."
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
    """A JSON file's game or an SGF file's first, and the model with its game arguments."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise unread_format(path)
    if path.suffix.lower() in sgf.SUFFIXES:
        game = sgf.read(path, model.env, encoding)
    else:
        game = _read_json(path, model.blueprint, Referee(model.env, 1).start)
    return with_game_args(model, **game.game_args), game


def read_for_model(
    path: Path, model: Model, encoding: str | None = None
) -> list[tuple[Model, list[WrittenGame]]]:
    """A file's games in order, in groups that share their game arguments, and so a model."""
    entries = list(read_games(path, model.blueprint, Referee(model.env, 1).start, encoding))
    games = [entry for entry in entries if isinstance(entry, WrittenGame)]
    for error in (entry for entry in entries if isinstance(entry, UserError)):
        # Other files' answers are matched to their lines by their order.
        if not games or path.suffix.lower() not in sgf.SUFFIXES:
            raise error
        warn_of_skipping(f"Skipped {error}")
    groups = itertools.groupby(games, lambda game: changed_arguments(game, model.blueprint))
    return [(with_game_args(model, **changes), list(group)) for changes, group in groups]


def dump_game(game: GameBlueprint, history: History, ending: Ending, as_sgf: bool) -> bytes:
    """The content of a file for the last board of `history`."""
    last = history[-1]
    reward = last.totals[0] if ending.loser is None else (-1, 1)[ending.loser]
    is_over = ending.loser is not None or not last.legal.any()
    if as_sgf:
        return sgf.dump(history, ending)
    result = "1-0" if reward > 0 else "0-1" if reward < 0 else "1/2-1/2"
    if len(last.totals) != 2:
        result = " ".join(f"{total:.10g}" for total in last.totals)
    record = PositionRecord(
        game=game.game,
        game_args=game.game_args,
        players=ending.players,
        result=result if is_over else None,
        moves=list(write_moves(history)),
        state=state_of(last),
    )
    # A line for each key: the state's long lists would drown the rest.
    fields = record.model_dump(exclude_none=True)
    lines = [record.model_dump_json(include={name})[1:-1] for name in fields]
    return ("{\n  " + ",\n  ".join(lines) + "\n}\n").encode()


def check_name(path: Path, env: Enviroment, force: bool) -> None:
    """Refuse a name that a game cannot be saved under."""
    if path.suffix.lower() not in [".json"] + [sgf.SUFFIX] * is_go(env):
        raise UserError(f"The name {path} must end in .json, or for Go in {sgf.SUFFIX}.")
    files.check_free(path, force)


def write_game(
    path: Path, game: GameBlueprint, history: History, ending: Ending, force: bool = False
) -> None:
    """As SGF if the name ends so, and else as JSON."""
    check_name(path, history[0].env, force)
    content = dump_game(game, history, ending, as_sgf=path.suffix.lower() == sgf.SUFFIX)
    with files.new_file(path, force) as file:
        file.write(content)
