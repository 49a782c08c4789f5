"""One move by OpenSpiel's MCTS, with the settings of its own example: it also proves results."""

from collections.abc import Sequence

import pyspiel

_EXPLORATION = 2.0
_MOST_MEGABYTES = 1000


def choose_move(game_name: str, num_simulations: int, moves: Sequence[int], seed: int) -> int:
    """After `moves`. Both are in paxzero's numbers."""
    game = pyspiel.load_game(game_name)
    state = game.new_initial_state()

    def first_action() -> int:
        """Mancala's are the holes of the whole board, where ours are the mover's own."""
        return 1 + 7 * state.current_player() if game_name == "mancala" else 0

    for move in moves:
        state.apply_action_with_legality_check(move + first_action())
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(
        game, rollouts, _EXPLORATION, num_simulations, _MOST_MEGABYTES, True, seed, False
    )
    return int(bot.step(state)) - first_action()
