"""Self-play in a batch of games that restart as soon as they end."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type, has_hook, num_outcomes
from paxzero.game.move_lists import MoveList, list_moves
from paxzero.game.networks import quickest_form
from paxzero.game.positions import (
    Positions,
    advance,
    draw_outcomes,
    legal_actions,
    seats,
    select_positions,
    start_positions,
)
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.search.puct import puct_search
from paxzero.search.result import SearchResult
from paxzero.training import branching, cell_targets, exploration, hindsight, sparring, targets
from paxzero.training.exploration import Noise
from paxzero.training.game_lines import GameLines, no_lines
from paxzero.training.tally import Outcomes, Tally, outcomes_of, tally_of
from paxzero.training.targets import Moves

_GAMES_FOR_ONE_FROM_THE_START = 8


class Games(NamedTuple):
    """B games in progress."""

    positions: Positions
    lines: GameLines
    fork: branching.Fork
    novices: sparring.Sparring


def new_games(env: Enviroment, count: int) -> Games:
    """Before their first move."""
    start = start_positions(env, count, in_self_play=True)
    return Games(start, no_lines(env, count), branching.no_fork(start), sparring.no_novices(start))


def list_length(settings: TrainSettings, env: Enviroment) -> int:
    """Of the lists of moves that self-play works with: for actions, and then for outcomes."""
    return min(settings.max_legal_moves or env.num_actions(), env.num_actions()) + num_outcomes(env)


def play_round(
    settings: TrainSettings,
    env: Enviroment,
    agent: pax.Module,
    games: Games,
    key: jax.Array,
    opponent: pax.Module | None = None,
    openings: Positions | None = None,
) -> tuple[Games, Moves, Tally]:
    """Make `moves_per_round` moves in each game. Returns the games, and what is to be learned.

    `openings` has a position for each game's place, in which new games there begin.
    """
    agent, count, length = (
        quickest_form(agent),
        len(games.lines.current),
        list_length(settings, env),
    )
    start = start_positions(env, count, in_self_play=True)
    first_seat = seats(start)[0]
    if openings is not None:
        start = _with_openings(start, openings)
        is_new = (games.positions.num_moves == 0) & ~games.fork.is_here
        games = games._replace(positions=select_positions(is_new, start, games.positions))

    def play_move(games: Games, noise: Noise) -> tuple[Games, Any]:
        positions = games.positions
        moves = list_moves(positions, length)
        result = _search(settings, agent, positions, noise.for_search)
        entry = _choose(settings, games, moves, result, noise, opponent)
        move = draw_outcomes(positions, noise.for_exploring, moves.move(entry))
        step = advance(positions, move)
        ended = ~legal_actions(step.positions).any(-1)

        by_novice = games.novices.is_its_turn(positions)
        played = targets.Played(positions, moves, result, entry, step, ended, by_novice)
        record = targets.record(settings, env, agent, played, games.fork.is_here)

        # The host replays these moves from the usual start, so games from an opening keep none.
        kept = move if openings is None else jnp.where(_keeps_the_start(count), move, -1)
        lines = games.lines.with_move(positions.num_moves, kept)
        fork = branching.consider(
            settings, games.fork, positions, moves, result.value, noise.for_forks
        )
        games = Games(step.positions, lines, fork, games.novices)
        notes = record, hindsight.note(played), outcomes_of(moves, step, ended)
        return _restart(settings, games, ended, start, noise), notes

    noise = exploration.draw_noise(settings, count, length, key)
    games, (moves, expected, outcomes) = jax.lax.scan(play_move, games, noise)
    moves = hindsight.corrected(settings, moves, expected)
    if moves.cells is not None:
        moves, outcomes, settled = _close_cells(settings, agent, games.positions, moves, outcomes)
        games = _restart(settings, games, settled, start, jax.tree.map(lambda n: n[-1], noise))
    return games, moves, tally_of(outcomes, first_seat)


def _with_openings(start: Positions, openings: Positions) -> Positions:
    if has_hook(start.env, "for_self_play"):
        openings = openings._replace(env=jax.vmap(lambda env: env.for_self_play())(openings.env))
    openings = jax.tree.map(lambda leaf, like: leaf.astype(like.dtype), openings, start)
    return select_positions(jnp.asarray(_keeps_the_start(len(start.num_moves))), start, openings)


def _keeps_the_start(count: int) -> np.ndarray:
    """bool[count]: a few games ignore the openings, so that the agent can play a whole game."""
    return np.arange(count) % _GAMES_FOR_ONE_FROM_THE_START == _GAMES_FOR_ONE_FROM_THE_START - 1


def _search(
    settings: TrainSettings, agent: pax.Module, positions: Positions, noise: jax.Array
) -> SearchResult:
    if settings.method == "textbook":
        return puct_search(agent, positions, settings.num_simulations, noise)
    chosen = GumbelSettings(**settings.model_dump(include=set(GumbelSettings._fields)))
    value_scale = chosen.value_scale * game_type(positions.env).stretch
    return gumbel_search(agent, positions, noise, chosen._replace(value_scale=value_scale))


def _choose(
    settings: TrainSettings,
    games: Games,
    moves: MoveList,
    result: SearchResult,
    noise: Noise,
    opponent: pax.Module | None,
) -> jax.Array:
    """int32[B]: the entry to play. It is the search's, unless someone else moves or it explores."""
    positions, entry = games.positions, result.action
    if opponent is not None:
        entry = _with_opponent_s_moves(settings, opponent, positions, noise, entry)
    entry = exploration.explore(
        settings, positions, moves, result, games.fork.is_here, noise, entry
    )
    if settings.sparring:
        entry = jnp.where(games.novices.novice == sparring.NOBODY, entry, result.action)
        entry = sparring.with_novices_moves(
            games.novices, positions, moves, noise.for_exploring, entry
        )
    return entry


def _with_opponent_s_moves(
    settings: TrainSettings,
    opponent: pax.Module,
    positions: Positions,
    noise: Noise,
    entry: jax.Array,
) -> jax.Array:
    """In the first few games the opponent has one seat, each in turn. It sets no target."""
    few = max(round(settings.opponent_share * len(entry)), 1)
    shared = jax.tree.map(lambda leaf: leaf[:few], (positions, noise.for_search))
    its_turn = seats(shared[0]) == jnp.arange(few) % game_type(positions.env).num_players
    its_entry = _search(settings, quickest_form(opponent), *shared).action
    return entry.at[:few].set(jnp.where(its_turn, its_entry, entry[:few]))


def _restart(
    settings: TrainSettings, games: Games, ended: jax.Array, start: Positions, noise: Noise
) -> Games:
    """Each game that has `ended` begins again, at its fork or at the `start`."""
    novices = games.novices
    if settings.sparring:
        novices = novices.after_games(ended, games.positions.past.totals, noise.for_novices)
    # A novice may lay its trap early, so it gets a whole game.
    fork = branching.after_games(
        games.fork, ended, noise.branches & (novices.novice == sparring.NOBODY)
    )
    start = select_positions(fork.is_here, fork.positions, start)
    return Games(select_positions(ended, start, games.positions), games.lines, fork, novices)


def _close_cells(
    settings: TrainSettings,
    agent: pax.Module,
    positions: Positions,
    moves: Moves,
    outcomes: Outcomes,
) -> tuple[Moves, Outcomes, jax.Array]:
    """Close the round's cell targets. Games whose cells seem certain, bool[B], count as ended."""
    assert moves.cells is not None
    values, forecast = cell_targets.forecast(agent, positions)
    settled = cell_targets.are_settled(settings, forecast) & (outcomes.length[-1] == 0)
    moves = moves._replace(cells=cell_targets.close_round(moves.cells, forecast, settled))
    outcomes = outcomes._replace(
        length=outcomes.length.at[-1].add(settled * positions.num_moves),
        totals=outcomes.totals.at[-1].add(settled[:, None] * (positions.past.totals + values)),
    )
    return targets.cut_short(moves, settled, values), outcomes, settled
