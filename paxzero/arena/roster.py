"""From what a user calls the players to the players and their game."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from paxzero.arena.engine_player import EnginePlayer
from paxzero.arena.gtp_engine import GtpEngine
from paxzero.arena.players import Player, RandomPlayer, SearchPlayer
from paxzero.arena.uci_engine import UciEngine
from paxzero.arena.uci_player import UciPlayer, split_settings
from paxzero.base.errors import UserError
from paxzero.base.settings import MAX_SIMULATIONS, ModelOptions
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.move_values import encoding_of
from paxzero.models.building import checked_game
from paxzero.models.loading import Model, build_models, trust_if_named, with_game_args
from paxzero.notation.uci import speaks_uci
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.model_files import MissingModelError, read_iterations, read_model

_GTP, _UCI = "gtp:", "uci:"
_MOST_PLAYERS = 1000


class Roster(NamedTuple):
    """Players with different names."""

    game: GameBlueprint
    env: Enviroment
    players: list[Player]


@contextmanager
def open_roster(
    words: Sequence[str | Model],
    named: ModelOptions,
    num_simulations: int,
    all_iterations: bool,
    engine_timeout: float,
) -> Iterator[Roster]:
    """Engines run until the block ends."""
    entries: list[Player | str] = []
    models: list[Model] = []
    for word in words:
        if isinstance(word, Model):
            entries.append(SearchPlayer(str(word.source), word.agent, num_simulations))
            models.append(word)
        elif word.lower() == RandomPlayer.name:
            entries.append(RandomPlayer())
        elif word.lower().partition(":")[0] == "rollout":
            entries.append(SearchPlayer(word, None, _count(word.partition(":")[2], word, least=1)))
        elif _is_engine(word):
            entries.append(word)
        else:
            own = None if os.path.exists(word) else re.fullmatch(r"(.+)@([0-9]+)", word)
            path, count = (
                (own[1], _count(own[2], word, least=0)) if own else (word, num_simulations)
            )
            for model in _open(path, named, all_iterations):
                name = f"{model.source}{word.removeprefix(path)}" if all_iterations else word
                entries.append(SearchPlayer(name, model.agent, count))
                models.append(model)
        if len(entries) > _MOST_PLAYERS:
            raise UserError(f"An arena takes at most {_MOST_PLAYERS:,} players.")
    too_few = UserError("An arena needs two players or more, such as a MODEL and random.")
    if len(entries) < 2 and not (models or named.game):
        raise too_few
    game, env = _common_game(models, named)
    if len(entries) < min(game_type(env).num_players, 2):
        raise too_few

    with ExitStack() as engines:

        def start(word: str) -> Player:
            if word.startswith(_UCI) or (speaks_uci(env) and not word.startswith(_GTP)):
                command, settings = split_settings(word.removeprefix(_UCI))
                uci = engines.enter_context(closing(UciEngine(command, engine_timeout)))
                return UciPlayer(word, uci, env, settings)
            gtp = engines.enter_context(closing(GtpEngine(word.removeprefix(_GTP), engine_timeout)))
            return EnginePlayer(word, gtp, env)

        players = [start(entry) if isinstance(entry, str) else entry for entry in entries]
        seen: Counter[str] = Counter()
        for player in players:
            seen[player.name] += 1
            player.name += f" ({seen[player.name]})" * (seen[player.name] > 1)
        yield Roster(game, env, players)


def _count(text: str, word: str, least: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= MAX_SIMULATIONS:
        raise UserError(
            f"{word} needs a number of simulations from {least} to {MAX_SIMULATIONS:,}, as in "
            "rollout:100 or MODEL@64."
        )
    return int(text)


def _is_engine(word: str) -> bool:
    """One word alone is never run: it may be a misspelled model, and the name of some program."""
    program, *arguments = word.split() or [""]
    is_command = arguments and not os.path.exists(word) and shutil.which(program)
    return word.startswith((_GTP, _UCI)) or bool(is_command)


def _open(path: str, named: ModelOptions, all_iterations: bool) -> list[Model]:
    try:
        stored = list(read_iterations(path)) if all_iterations else [read_model(path)]
    except MissingModelError as error:
        raise UserError(
            f"{error} A player can also be random, rollout:N, or {_GTP} or {_UCI} and the "
            "command line of an installed engine."
        ) from None
    if record := stored[0].record:  # models may have different networks
        named = trust_if_named(named.game, named.agent, record)
    return [model for _, model in build_models(stored, named)]


def _common_game(models: Sequence[Model], named: ModelOptions) -> tuple[GameBlueprint, Enviroment]:
    game: GameBlueprint
    if models and named.game in (None, models[0].blueprint.game):
        first = with_game_args(models[0], **named.game_args)
        game, env = first.blueprint, first.env
    elif named.game:
        game, env = checked_game(named.game, named.game_args)
    else:
        raise UserError("No player is a model, so name the game with --game.")
    for model in models:
        if not game.is_same_game(model.blueprint):
            raise UserError(
                f"{model.source} plays {model.blueprint.describe_game()}, but the arena's game is "
                f"{game.describe_game()}."
            )
        if encoding_of(model.env) != encoding_of(env):
            raise UserError(
                f"{model.source} reads the rules of {game.game} in another way than the arena's "
                "game does, since the class was edited in between. Train both on the same rules."
            )
    return game, env
