"""How far hints and reviews search. It never depends on a clock, so they are always the same."""

from functools import partial
from typing import Any

from paxzero.backend.operations import count_operations
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves
from paxzero.game.positions import start_positions
from paxzero.models.loading import Model

_PRODUCTS_A_POSITION = 2**30
_FEWEST, _MOST, _MOST_FOR_PLAIN_RULES = 64, 4096, 512


def affordable_simulations(model: Model) -> int:
    """For one position in a fraction of a second: the larger the network, the fewer."""

    def evaluate(count: int, agent: pax.Module, env: Enviroment) -> Any:
        start = start_positions(env, count)
        return predict(agent.eval(), start, list_moves(start))

    # The difference leaves out what a search works out only once, such as a tower's filters.
    for_one, for_two = (
        count_operations(partial(evaluate, count), model.agent, model.env).products
        for count in (1, 2)
    )
    most = _MOST_FOR_PLAIN_RULES if model.env.RULES_RUN_ON_THE_HOST else _MOST
    return min(max(_PRODUCTS_A_POSITION // max(for_two - for_one, 1), _FEWEST), most)
