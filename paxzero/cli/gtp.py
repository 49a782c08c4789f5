"""`paxzero gtp`: the Go Text Protocol, version 2, on standard input and output."""

import contextlib
import sys

from paxzero.base.errors import UserError
from paxzero.cli.opponent import open_opponent
from paxzero.cli.options import GtpOptions
from paxzero.notation.hand_over import can_hand_over
from paxzero.notation.standard_rules import is_go
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.gtp.commands import GtpCommands
from paxzero.play.gtp.protocol import answer_commands
from paxzero.play.levels import describe_level

_GAME_IF_NONE_IS_NAMED = "games.go.Go9x9"


def main(options: GtpOptions) -> None:
    """Answer commands until `quit` or the end of the input."""
    if not (options.model or options.game):
        options = options.model_copy(update={"game": _GAME_IF_NONE_IS_NAMED})
    output = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # whatever else prints is not protocol
        searcher, level, name = open_opponent(options)
        if not (is_go(searcher.model.env) and can_hand_over(searcher.model.env)):
            raise UserError(
                f"GTP is for Go, and {name} plays {searcher.model.blueprint.game}. A Go class of "
                "your own needs standard_rules and with_turn_handed_over."
            )
        print(f"Playing {name} at {describe_level(level)}.")
        game = GameInProgress(searcher, level, human=0, seed=options.seed)
        game.encoding = options.encoding
        has_fixed_limit = not options.model_fields_set.isdisjoint(
            {"level", "seconds", "num_simulations"}
        )
        answer_commands(
            GtpCommands(game, options.resign_below, has_fixed_limit), sys.stdin.buffer, output
        )
