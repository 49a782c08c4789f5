"""`paxzero play`: a game against a model in the terminal."""

from pathlib import Path

from paxzero.base.blueprint import game_class
from paxzero.base.errors import UserError
from paxzero.evaluation.notation import draw_board, list_legal_moves, parse_move
from paxzero.frontends.command_lines import command_line
from paxzero.frontends.game_in_progress import GameInProgress
from paxzero.frontends.options import PlayOptions
from paxzero.frontends.text import describe_policy, describe_value
from paxzero.storage.models import open_model
from paxzero.storage.run_folder import DEFAULT_PARENT, RunFolder, default_run_path

_HELP = """Type a move, or one of these:
  undo  take back your last move
  hint  show what the agent would play in your place
  help  show this
  quit  leave the game"""


def main(options: PlayOptions) -> None:
    """Play one game."""
    model = open_model(options.model or _find_run(options.game), options)
    game = GameInProgress(model, options.num_simulations, human=0 if options.human_first else 1)
    print(f"Playing {model.source} with {options.num_simulations} simulations a move.")
    print(f"You move {'first' if options.human_first else 'second'}. Type help for help.")
    while not game.is_over():
        if game.board.player == game.human:
            print(f"\n{draw_board(game.board)}")
            if not _human_turn(game):
                print("Bye.")
                return
        else:
            analysis = game.analyze()
            assert analysis.action is not None
            game.play(analysis.action)
            print(f"The agent plays {analysis.move} ({describe_value(analysis)}).")
    reward = game.human_reward()
    print(f"\n{draw_board(game.board)}")
    print("You win!" if reward > 0 else "The agent wins." if reward < 0 else "It is a draw.")


def _human_turn(game: GameInProgress) -> bool:
    """Ask until the position changes. False if the person leaves instead."""
    while True:
        try:
            text = input("Your move: ").strip()
        except EOFError:
            print()
            return False
        except UnicodeDecodeError:
            text = ""
        match text.lower():
            case "quit" | "exit":
                return False
            case "":
                print(list_legal_moves(game.board))
            case "help" | "?":
                print(f"{_HELP}\n{list_legal_moves(game.board)}")
            case "hint":
                analysis = game.analyze()
                print(f"Hint: {analysis.move} ({describe_value(analysis)}).")
                print(f"Policy: {describe_policy(game.board, analysis)}")
            case "undo":
                if game.undo():
                    return True
                print("You have no move to take back.")
            case _:
                try:
                    action = parse_move(game.board, text)
                except UserError as error:
                    print(error)
                else:
                    game.play(action)
                    return True


def _find_run(game: str | None) -> Path:
    """The game's default run or, with no game named, the only run there is."""
    if game is None:
        candidates = sorted(DEFAULT_PARENT.glob("*"))
    else:
        game_class(game)  # a misspelled game is not an untrained one
        candidates = [default_run_path(game)]
    runs = [path for path in candidates if RunFolder(path).iterations()]
    if len(runs) > 1:
        raise UserError(f"Choose a run with --model: {', '.join(map(str, runs))}.")
    if not runs:
        training = command_line("train", "--game", game or "games.connect_two.Connect2Game")
        raise UserError(
            f"There is no trained model in {candidates[0] if game else DEFAULT_PARENT}. Name one "
            f"with --model, or train one with: {training}"
        )
    return runs[0]
