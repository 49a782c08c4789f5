"""`paxzero arena`."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from paxzero.arena.matches import Game, pairings, play_games
from paxzero.arena.roster import Roster, open_roster
from paxzero.arena.standings import Standings, sum_up
from paxzero.base.errors import UserError
from paxzero.boards import position_files, sgf
from paxzero.boards.history import Ending
from paxzero.cli.options import ArenaOptions
from paxzero.play.tables import draw_table


def main(options: ArenaOptions) -> None:
    """Play the matches, and print the ratings and results."""
    folder = Path(options.save_games).expanduser() if options.save_games else None
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists. Give --save-games a new folder.")
    # Whatever a user's game prints must not end up among the results.
    with (
        contextlib.redirect_stdout(sys.stderr),
        open_roster(
            options.players,
            options,
            options.num_simulations,
            options.all_iterations,
            options.engine_timeout,
        ) as roster,
    ):
        players = roster.players
        games = play_games(
            roster.env, players, options.num_games, options.seed, options.opening_moves
        )
        games = with_progress(games, len(pairings(len(players))) * options.num_games)
        standings = sum_up(players, _noted(games, roster, folder))
    names = [player.name for player in players]
    print(_as_json(names, standings) if options.as_json else _as_text(names, standings))


def with_progress(games: Iterable[Game], total: int) -> Iterator[Game]:
    """The same games, with a bar on standard error if that is a terminal."""
    yield from tqdm(games, total=total, unit="game", leave=False, smoothing=0, disable=None)


def _noted(games: Iterable[Game], roster: Roster, folder: Path | None) -> Iterator[Game]:
    suffix = sgf.SUFFIX if sgf.is_go(roster.env) else ".json"
    for game in games:
        first, second = (roster.players[seat].name for seat in game.seats)
        loser = None if game.concession is None else game.history[-1].player
        move = game.concession and game.concession.illegal_move
        if move is not None:
            culprit = second if loser else first
            tqdm.write(f"Warning: {culprit} loses a game by the illegal move {move!r}.", sys.stderr)
        if folder:
            name = f"{game.pair[0] + 1}-vs-{game.pair[1] + 1}-game-{game.number + 1:04}{suffix}"
            ending = Ending((first, second), loser, by_forfeit=move is not None)
            position_files.write_game(folder / name, roster.game, game.history, ending)
        yield game


def _as_json(names: list[str], standings: Standings) -> str:
    rated = zip(names, standings.ratings, strict=True)
    players = [{"name": name, **rating._asdict()} for name, rating in rated]
    return json.dumps({"players": players, "pairs": [pair._asdict() for pair in standings.pairs]})


def _as_text(names: list[str], standings: Standings) -> str:
    ranked = sorted(zip(standings.ratings, names, strict=True), reverse=True)
    ratings = [
        (name, f"{elo:+z.0f}", f"{low:+z.0f} to {high:+z.0f}") for (elo, low, high), name in ranked
    ]
    return "\n\n".join(
        [
            draw_table(("player", "Elo", "95% interval"), ratings, "<>>"),
            draw_table(
                ("a", "b", "wins", "draws", "losses", "distinct games"), standings.pairs, "<<>>>>"
            ),
        ]
    )
