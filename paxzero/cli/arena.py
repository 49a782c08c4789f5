"""`paxzero arena`."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from paxzero.arena.matches import Game, count_games, play_games
from paxzero.arena.openings import openings_in
from paxzero.arena.roster import Roster, open_roster
from paxzero.arena.saving import new_folder, save_game
from paxzero.arena.standings import Standings, sum_up
from paxzero.base.errors import UserError
from paxzero.cli.options import ArenaOptions
from paxzero.game.compiled_game import game_type
from paxzero.play.tables import draw_table, number


def main(options: ArenaOptions) -> None:
    """Play the matches, and print the ratings and results."""
    if options.openings and options.opening_moves is not None:
        raise UserError("Give --openings or --opening-moves, not both.")
    folder = new_folder(options.save_games)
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
        openings = None
        if options.openings:
            path = Path(options.openings).expanduser()
            openings = openings_in(path, roster.game, roster.env, options.num_games, options.seed)
        games = play_games(
            roster.env,
            players,
            options.num_games,
            options.seed,
            options.opening_moves,
            openings=openings,
        )
        games = with_progress(games, count_games(roster.env, len(players), options.num_games))
        standings = sum_up(players, _noted(games, roster, folder))
    names = [player.name for player in players]
    seats = game_type(roster.env).num_players
    print(
        json.dumps(standings.as_dict(names, seats))
        if options.as_json
        else _as_text(names, standings, seats)
    )


def with_progress(games: Iterable[Game], total: int) -> Iterator[Game]:
    """The same games, with a bar on standard error if that is a terminal."""
    yield from tqdm(games, total=total, unit="game", leave=False, smoothing=0, disable=None)


def _noted(games: Iterable[Game], roster: Roster, folder: Path | None) -> Iterator[Game]:
    names = [player.name for player in roster.players]
    cut_off = 0
    for game in games:
        cut_off += game.history[-1].is_cut_off
        if game.concession and (move := game.concession.illegal_move) is not None:
            culprit = names[game.seats[game.history[-1].player]]
            tqdm.write(f"Warning: {culprit} loses a game by the illegal move {move!r}.", sys.stderr)
        if folder:
            save_game(folder, roster.game, game, names)
        yield game
    if cut_off:
        limit = f"the limit of {roster.env.max_num_steps():,} moves"
        tqdm.write(f"Note: {limit} cut off {cut_off:,} of the games.", sys.stderr)


def _as_text(names: list[str], standings: Standings, num_seats: int) -> str:
    ranked = sorted(zip(standings.ratings, names, standings.won, strict=True), reverse=True)
    write = number if num_seats == 1 else "{:+z.0f}".format
    rows = [
        (name, write(mean), f"{write(low)} to {write(high)}", f"{won:.0%}")
        for (mean, low, high), name, won in ranked
    ]
    header = ("player", "mean score" if num_seats == 1 else "Elo", "95% interval", "games won")
    shown = 4 if num_seats > 2 else 3
    ratings = draw_table(header[:shown], [row[:shown] for row in rows], "<>>>"[:shown])
    if not standings.pairs:
        return ratings
    results = ("ahead", "level", "behind") if num_seats > 2 else ("wins", "draws", "losses")
    pairs = draw_table(("a", "b", *results, "distinct games"), standings.pairs, "<<>>>>")
    return f"{ratings}\n\n{pairs}"
