"""`paxzero uci`: the Universal Chess Interface, on standard input and output."""

import contextlib
import functools
import sys

from paxzero.analysis.searcher import Searcher
from paxzero.backend.allocator import reusing_freed_memory
from paxzero.cli.opponent import open_chosen_model
from paxzero.cli.options import UciOptions
from paxzero.notation.uci import check_speaks_uci
from paxzero.play.uci.commands import UciCommands
from paxzero.play.uci.inbox import Inbox

_GAME_IF_NONE_IS_NAMED = "games.chess.ChessGame"


def main(options: UciOptions) -> None:
    """Answer commands until `quit` or the end of the input."""
    if not (options.model or options.game):
        options = options.model_copy(update={"game": _GAME_IF_NONE_IS_NAMED})
    say = functools.partial(print, file=sys.stdout, flush=True)
    with contextlib.redirect_stdout(sys.stderr):  # whatever else prints is not protocol
        model, name = open_chosen_model(options.model, options)
        check_speaks_uci(model.env)
        print(f"Playing {name}.")
        searcher = Searcher(model, options.num_simulations or 0)
        # Python aborts at its exit if a thread is still reading from `sys.stdin` itself.
        source = open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115
        with reusing_freed_memory():  # or a new tree would take a tenth of a second from each move
            UciCommands(searcher, options.num_simulations, Inbox(source), say).run()
