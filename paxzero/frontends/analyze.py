"""`paxzero analyze`."""

import contextlib
import json
import sys
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.evaluation.analysis import Analysis, Analyst
from paxzero.evaluation.notation import (
    WrittenPosition,
    draw_board,
    read_positions_file,
    set_up,
    split_moves,
)
from paxzero.evaluation.referee import Board
from paxzero.frontends.options import AnalyzeOptions
from paxzero.frontends.text import describe_policy, describe_value
from paxzero.storage.models import open_model


def main(options: AnalyzeOptions) -> None:
    """Check every position first, then print their analyses in order."""
    if options.positions is None:
        positions = [WrittenPosition(split_moves(options.moves or ""), "--moves")]
    elif options.moves is None:
        positions = read_positions_file(Path(options.positions).expanduser())
    else:
        raise UserError("Give --moves or --positions, not both.")

    output = sys.stdout
    # Whatever a user's game prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr):
        model = open_model(options.model, options)
        analyst = Analyst(model, options.num_simulations, len(positions))
        boards = set_up(analyst.referee, positions)
        for position, board, analysis in zip(
            positions, boards, analyst.analyze(boards), strict=True
        ):
            if options.as_json:
                print(json.dumps(analysis._asdict()), file=output)
                continue
            if options.positions is None:
                print(draw_board(board), file=output)
            print(
                f"{' '.join(position.moves) or 'start'}: {_describe(board, analysis)}", file=output
            )


def _describe(board: Board, analysis: Analysis) -> str:
    if analysis.action is None:
        winner = "the first player won" if board.reward > 0 else "the second player won"
        return f"the game is over, {winner if board.reward else 'drawn'}"
    policy = describe_policy(board, analysis)
    return f"best move {analysis.move}, {describe_value(analysis)}; policy {policy}"
