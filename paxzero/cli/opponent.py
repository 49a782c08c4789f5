"""Finds the model that `play`, `serve`, `gtp`, `uci` and `analyze` use."""

from paxzero.analysis.searcher import Searcher
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.cli.command_lines import command_line
from paxzero.cli.options import OpponentOptions
from paxzero.game.compiled_game import has_hook
from paxzero.game.kinds import game_class
from paxzero.models.building import new_game
from paxzero.models.loading import Model, open_model
from paxzero.play.levels import Level, choose_level
from paxzero.storage.run_folder import DEFAULT_PARENT, RunFolder, default_run_path

_GAME_IF_NONE_IS_NAMED = "games.connect_four.Connect4Game"


def open_opponent(options: OpponentOptions) -> tuple[Searcher, Level, str]:
    """The model, its level, and words that say which model it is."""
    model, name = open_chosen_model(options.model, options)
    level = choose_level(options.level, options.num_simulations, options.seconds)
    return Searcher(model, options.num_simulations or 0), level, name


def open_chosen_model(path: str | None, options: ModelOptions) -> tuple[Model, str]:
    """The model at `path`, or else the usual one for the game, and words that say which it is."""
    path, is_shipped = (path, False) if path else _find_model(options)
    model = open_model(path, options)
    return model, f"the model that ships with paxzero ({path})" if is_shipped else str(model.source)


def _find_model(options: ModelOptions) -> tuple[str, bool]:
    """The game's default run, or the only run if no game is named; else a shipped model."""
    if options.game is None:
        candidates = sorted(DEFAULT_PARENT.glob("*"))
    else:
        game_class(options.game)  # a misspelled game is not an untrained one
        candidates = [default_run_path(options.game)]
    runs = [str(path) for path in candidates if RunFolder(path).iterations()]
    if len(runs) > 1:
        raise UserError(f"Choose a run with --model: {', '.join(runs)}.")
    if runs:
        return runs[0], False
    game = options.game or _GAME_IF_NONE_IS_NAMED
    _, env = new_game(game, options.game_args)
    shipped = env.shipped_model() if has_hook(env, "shipped_model") else None
    if shipped is None:
        raise UserError(
            f"There is no trained model in {default_run_path(game)}. Name one with --model, or "
            f"train one with: {command_line('train', '--game', game)}"
        )
    return str(shipped), True
