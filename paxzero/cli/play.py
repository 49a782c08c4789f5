"""`paxzero play`: a game against a model in the terminal."""

from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.cli.opponent import open_opponent
from paxzero.cli.options import PlayOptions
from paxzero.models.loading import agreed_class
from paxzero.notation import position_files
from paxzero.notation.explanations import aim, title
from paxzero.notation.written_boards import board_position
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import describe_level
from paxzero.play.terminal import load_game, play_on
from paxzero.play.text import ordinal


def main(options: PlayOptions) -> None:
    """Play one game."""
    if options.load and options.position:
        raise UserError("Give --load or --position, not both.")
    save_path = Path(options.save).expanduser() if options.save else None
    searcher, level, name = open_opponent(_with_the_saved_game(options))
    begins = options.human_first or len(searcher.referee.start.totals) == 1
    game = GameInProgress(searcher, level, (options.seat or 2 - begins) - 1, options.seed)
    game.encoding = options.encoding
    if save_path:
        position_files.check_name(save_path, game.model.env, options.force)
    print(f"Playing {name} at {describe_level(level)}.")
    if options.load:
        load_game(game, options.load)
    if options.position:
        game.set_up(board_position(options.position, "--position"))
        if not options.seat and not options.human_first:
            game.human = game.board.player
    print(f"{title(game.board)}. {aim(game.board)}".strip())
    print(f"You are the {ordinal(game.human)} player. Type help for help.")
    try:
        while play_on(game):
            pass
    finally:
        if save_path:
            game.save(save_path, options.force)
            print(f"Saved the game as {save_path}.")


def _with_the_saved_game(options: PlayOptions) -> PlayOptions:
    """A JSON file says which game's model to look for."""
    path = Path(options.load or "").expanduser()
    if options.model or options.game or path.suffix.lower() != ".json":
        return options
    game = agreed_class("game", position_files.read_record(path).game, None, path)
    return options.model_copy(update={"game": game})
