"""`paxzero analyze`."""

import contextlib
import json
import sys
from pathlib import Path

from paxzero.analysis.analyst import Analysis, Analyst
from paxzero.base.errors import UserError
from paxzero.boards.history import Ending
from paxzero.boards.notation import draw_board, history_of, set_up, typed_position
from paxzero.boards.position_files import read_positions, write_game
from paxzero.boards.referee import Board
from paxzero.cli.opponent import open_chosen_model
from paxzero.cli.options import AnalyzeOptions
from paxzero.play.review import has_winner
from paxzero.play.text import describe_outlook, describe_policy, describe_totals


def main(options: AnalyzeOptions) -> None:
    """Check every position first, then print their analyses in order."""
    if options.positions is not None and (options.moves is not None or options.save):
        raise UserError(f"Give --positions or {'--save' if options.save else '--moves'}, not both.")
    output = sys.stdout
    # Whatever a user's game prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr):
        model, name = open_chosen_model(options.model, options)
        if not options.model:
            print(f"Analysing with {name}.")
        positions = [typed_position(options.moves or "", "--moves")]
        if options.positions:
            model, positions = read_positions(
                Path(options.positions).expanduser(), model, options.encoding
            )
        analyst = Analyst(model, options.num_simulations, len(positions))
        if options.save:
            path, history = Path(options.save).expanduser(), history_of(analyst.referee, *positions)
            write_game(path, model.blueprint, history, Ending(), options.force)
        boards = set_up(analyst.referee, positions)
        for position, board, analysis in zip(
            positions, boards, analyst.analyze(boards), strict=True
        ):
            if options.as_json:
                print(json.dumps(analysis._asdict()), file=output)
                continue
            if len(positions) == 1:
                print(draw_board(board, *history_of(analyst.referee, position)[-2:-1]), file=output)
            name = " ".join(position.moves) or "start"
            if position.move_starts:  # of a whole game's record
                played = [i for i in position.move_starts if i < len(position.moves)]
                name = (
                    f"after move {len(played)}, {position.moves[played[-1]]}" if played else "start"
                )
            print(f"{name}: {_describe(board, analysis)}", file=output)


def _describe(board: Board, analysis: Analysis) -> str:
    if board.is_over:
        return f"the game is over, {describe_totals(board)}"
    outlook = describe_outlook(board, analysis)
    if has_winner(board):
        outlook = f"value {analysis.value:+.2f}, {outlook}"
    if board.is_chance:
        return f"chance moves next, {outlook}"
    policy = describe_policy(board, analysis)
    return f"best move {analysis.move}, {outlook}; policy {policy}"
