"""Networks and games that are objects in the user's program, and come from no file."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import class_path
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.game.compiled_game import Enviroment, even_result
from paxzero.game.functional import reset_env
from paxzero.game.kinds import game_class
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.game.positions import has_extra_turns
from paxzero.game.shapes import check_agent, check_game
from paxzero.game.wrapped_networks import as_agent, class_of
from paxzero.models.building import checked_game
from paxzero.models.loading import Model
from paxzero.notation.referee import Board, Referee
from paxzero.notation.seat_reader import seat_reader
from paxzero.storage.blueprint import Blueprint


def model_of(network: Any, game: Any, named: ModelOptions) -> Model:
    """A `network` with its `game`: a class, a dotted path, or an object of the class."""
    agent = as_agent(network)
    if not isinstance(agent, pax.Module) or isinstance(agent, Enviroment):
        raise UserError(
            "A model is a path, or a pax, Flax NNX or Equinox network, and not a "
            f"{type(network).__name__}."
        )
    if game is None:
        raise UserError("A network does not say which game it plays. Name that with game=.")
    game = game.plain_game() if isinstance(game, HostedGame) else game
    if isinstance(game, Enviroment):  # which has its arguments in it
        rules, env = {"game": class_path(type(game)), "game_args": named.game_args}, reset_env(game)
        check_game(env)
    else:
        path = class_path(game if isinstance(game, str | type) else type(game))
        blueprint, env = checked_game(path, named.game_args)
        rules = blueprint.model_dump()
    agent, own = agent.eval(), class_of(agent)
    check_agent(agent, jax.eval_shape(lambda env: env.canonical_observation(), env), env)
    name = f"{own.__module__}.{own.__name__}"
    blueprint = Blueprint.model_validate({**rules, "agent": name, "agent_args": named.agent_args})
    return Model(blueprint, env, agent, Path(own.__name__), None)


class ObjectReader:
    """Makes boards of game objects, which it leaves as they are."""

    def __init__(self, model: Model) -> None:
        self._model, self._referee = model, Referee(model.env, 1)
        self._classes = game_class(model.blueprint.game), type(model.env)

    def board(self, game: Any) -> Board:
        """The move cap counts from here, since an object need not know how many moves it had."""
        start = self._referee.start
        is_this_game = isinstance(game, self._classes)
        if is_this_game and isinstance(start.env, HostedGame) and not isinstance(game, HostedGame):
            game = type(start.env)(game)
        if not is_this_game or _shapes(game) != _shapes(start.env):
            raise UserError(
                f"This {type(game).__name__} is not one game of "
                f"{self._model.blueprint.describe_game()}."
            )
        board = self._referee.board_of(game)
        if not has_extra_turns(game):
            if len(start.totals) > 2:
                raise UserError("For three or more players, an object needs current_player.")
            seat = self._seat_of(board.env)
            past = board.past._replace(turn=np.int8(seat))
            board = board._replace(num_moves=seat, player=seat, past=past)
        if board.is_over and isinstance(game, HostedGame):
            results = np.asarray(game.facts["results"]) - even_result(game)
            board = board._replace(totals=tuple(np.roll(results, board.player - board.past.turn)))
        return board

    @functools.cached_property
    def _seat_of(self) -> Callable[[Enviroment], int]:
        return seat_reader(self._referee, self._model.agent)


def _shapes(game: Any) -> list[tuple[int, ...]]:
    return list(map(np.shape, jax.tree.leaves(game)))
