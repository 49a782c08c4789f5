"""`paxzero analyze`."""

import contextlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from paxzero.analysis.analyst import Analysis, Analyst
from paxzero.base.errors import UserError
from paxzero.cli.opponent import open_chosen_model
from paxzero.cli.options import AnalyzeOptions
from paxzero.notation.history import Ending
from paxzero.notation.pictures import draw_board
from paxzero.notation.position_files import read_for_model, write_game
from paxzero.notation.referee import Board, Referee
from paxzero.notation.replay import history_of, set_up
from paxzero.notation.standard_rules import is_go
from paxzero.notation.written_boards import board_position, with_board_apart
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import WrittenPosition, typed_position
from paxzero.play.review import has_winner
from paxzero.play.text import describe_outlook, describe_policy, describe_totals


def main(options: AnalyzeOptions) -> None:
    """Check every position first, then print their analyses in order."""
    others = [name for name in ("moves", "position", "save") if getattr(options, name) is not None]
    if options.positions is not None and others:
        raise UserError(f"Give --positions or --{others[-1]}, not both.")
    output = sys.stdout
    # Whatever a user's game prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr):
        model, name = open_chosen_model(options.model, options)
        if not options.model:
            print(f"Analysing with {name}.")
        if options.positions:
            groups = read_for_model(Path(options.positions).expanduser(), model, options.encoding)
        else:
            groups = [(model, [WrittenGame(_typed(options, Referee(model.env, 1).start), {})])]
        labels = _labels([game for _, games in groups for game in games])
        checked = []
        for model, games in groups:
            positions = [position for game in games for position in _positions(game)]
            analyst = Analyst(model, options.num_simulations, len(positions))
            checked.append((analyst, set_up(analyst.referee, positions)))
        if options.save:
            path, history = Path(options.save).expanduser(), history_of(analyst.referee, *positions)
            write_game(path, model.blueprint, history, Ending(), options.force)
        answers = (
            answer
            for analyst, boards in checked
            for answer in zip(boards, analyst.analyze(boards), strict=True)
        )
        for (name, remark), (board, analysis) in zip(labels, answers, strict=True):
            if options.as_json:
                print(json.dumps(analysis._asdict()), file=output)
            else:
                if len(labels) == 1:
                    before = history_of(analyst.referee, *positions)[-2:-1]
                    print(draw_board(board, *before), file=output)
                print(f"{name}: {_describe(board, analysis)}", file=output)
            if remark and board.is_over:
                print(remark)


def _typed(options: AnalyzeOptions, start: Board) -> WrittenPosition:
    typed = typed_position(options.moves or "", "--moves")
    if options.position is None:
        return with_board_apart(typed, start)
    given = board_position(options.position, "--position")
    return given._replace(moves=given.moves + typed.moves)


def _positions(game: WrittenGame) -> list[WrittenPosition]:
    """Where it ends or, for a game's record, all of them."""
    last = game.position
    return [last._replace(moves=last.moves[:end]) for end in (*last.move_starts, len(last.moves))]


def _labels(games: Sequence[WrittenGame]) -> list[tuple[str, str]]:
    """For each position, its name and, at a game's end, the result that the file states."""
    labels = []
    for game in games:
        place = f"{game.position.origin}, " if game.position.move_starts and len(games) > 1 else ""
        *earlier, last = (place + _name(position) for position in _positions(game))
        labels += [*((name, "") for name in earlier), (last, game.describe_result())]
    return labels


def _name(position: WrittenPosition) -> str:
    if not position.move_starts:
        board = [position.board, *["moves"] * bool(position.moves)] if position.board else []
        return " ".join([*board, *position.moves]) or "start"
    played = [i for i in position.move_starts if i < len(position.moves)]  # of a game's record
    return f"after move {len(played)}, {position.moves[played[-1]]}" if played else "start"


def _describe(board: Board, analysis: Analysis) -> str:
    if board.is_over:
        proviso = " if no stone on the board is dead" * is_go(board.env)
        return f"the game is over, {describe_totals(board)}{proviso}"
    outlook = describe_outlook(board, analysis)
    if has_winner(board):
        outlook = f"value {analysis.value:+.2f}, {outlook}"
    if board.is_chance:
        return f"chance moves next, {outlook}"
    policy = describe_policy(board, analysis)
    return f"best move {analysis.move}, {outlook}; policy {policy}"
