"""The study at the start of a run: random games, and all that can be told from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.game_type import GameType
from paxzero.study.board import declared_board, possible_boards
from paxzero.study.declared_symmetries import permutation_tables
from paxzero.study.moves import ChangeOfView, Moves, find_stones, gather_moves
from paxzero.study.named_moves import find_named_moves
from paxzero.study.playouts import (
    ONLY_CHANCE_MOVES,
    Facts,
    GameRunner,
    Playouts,
    decisive_share,
    random_moves,
)
from paxzero.study.seats import find_colours, find_relabelling, fit_seat_weights
from paxzero.study.structure import (
    FORMAT_VERSION,
    Board,
    Lines,
    Relabelling,
    Structure,
    Symmetry,
)
from paxzero.study.symmetries import find_symmetries
from paxzero.study.wins import find_connection, find_lines, stones_are_counted

# Random play stops at whichever comes first. None is a time, so every study finds the same.
_MOST_GAMES = 1024
_MOST_MOVES = 40_000
_MOST_BYTES = 48 * 2**20
_MOST_OPERATIONS = 5e9
_MOST_PLAIN_MOVES = 12_000
_TIMES_TO_SEE_AN_ACTION = 2
_UNMET_WORTH_LEAVING_OUT = 300  # actions that no random game allowed


class Study(NamedTuple):
    """The structure, and what it rests on."""

    structure: Structure
    num_games: int
    seconds_per_move: float
    symmetries_are_declared: bool


class View(NamedTuple):
    """The moves on one reading of the observation, with the mover's stones under one mark."""

    board: Board
    moves: Moves
    stones: tuple[int, int] | None
    marks: list[int]  # the second player's order of marks that brings this about
    lines: Lines | None
    turn: ChangeOfView


def study_game(env: Enviroment) -> Study:
    """Play the game at random, always with the same seed."""
    runner = GameRunner(env)
    batches = _random_games(env, runner)
    if not batches[0].chosen.any():
        if batches[0].moved.any():
            raise UserError(f"In {type(env).__name__}, {ONLY_CHANCE_MOVES}")
        raise UserError(f"{type(env).__name__} has no legal move at its start.")
    observations, cell_features, action_features = (
        np.concatenate([getattr(b.facts, name)[b.reached & ~b.facts.terminated] for b in batches])
        for name in ("canonical", "cell_features", "action_features")
    )
    game = game_type(env)
    boards = possible_boards(
        observations, cell_features, game.num_players == 1, declared_board(env)
    )
    board, moves, stones, marks, lines, turn = best_view(boards, batches, game.num_players == 2)
    connection = find_connection(board.grid, moves, stones[0]) if stones and not lines else None
    parts = batches[0].facts.action_parts.shape[-1]  # a game that has them turns its own board
    turned = () if parts else board.grid
    relabelling = find_relabelling(turned, moves, marks, connection, game.num_players)
    # The marks are in order already.
    relabelled = moves.relabelled(relabelling.model_copy(update={"marks": sorted(marks)}))
    if connection and relabelling.cells != sorted(relabelling.cells):
        connection = find_connection(board.grid, relabelled, stones[0]) if stones else None
    if connection and connection.axes[0] != connection.axes[1]:
        connection = None  # the network's inputs need both seats to see the same board

    is_declared = has_hook(env, "symmetries")
    if is_declared and parts:
        raise UserError(
            f"{type(env).__name__} has action_parts, so its numbers mean other moves in each "
            "position, and no symmetries can be given for them. Delete that method."
        )
    if is_declared:
        symmetries, unproven = _declared(env, observations[0], relabelling), list[int]()
    else:
        symmetries, unproven = find_symmetries(board, runner, batches)
    action_cells, named = find_named_moves(env, board.grid, relabelled, relabelling, parts)
    if named:  # whose tables have each player's own numbers
        relabelling = relabelling.model_copy(update={"actions": sorted(relabelling.actions)})
    changes_nothing = all(order == sorted(order) for _, order in relabelling)
    num_games = runner.num_games * len(batches)
    structure = Structure(
        format_version=FORMAT_VERSION,
        board=board,
        stones=stones,
        relabelling=None if changes_nothing else relabelling,
        action_cells=action_cells,
        named_moves=named,
        lines=lines,
        connection=connection,
        symmetries=symmetries,
        unproven_actions=unproven,
        seat_weights=fit_seat_weights(_with_marks(moves, marks)),
        action_feature_scales=[
            float(np.abs(np.nan_to_num(feature)).max() or 1) for feature in action_features.T
        ],
        game_length=round(len(moves.action) / num_games, 1),
        num_legal_actions=round(moves.legal.sum() / len(moves.action), 1),
        most_legal_actions=int(moves.legal.sum(1).max()),
        decisive_share=decisive_share(batches),
        **_beyond_a_classic_game(game, batches),
    )
    met = None if named else _few_met_actions(structure, moves)
    forecast = _what_to_forecast(env, structure, moves, turn) if game.is_classic else None
    by_colour = bool(lines and structure.action_cells.drops)
    structure = structure.model_copy(
        update={"met_actions": met, "forecast": forecast, "goes_by_colour": by_colour}
    )
    return Study(structure, num_games, runner.seconds_per_move(), is_declared)


def _what_to_forecast(
    env: Enviroment, structure: Structure, moves: Moves, turn: ChangeOfView
) -> str | None:
    if has_hook(env, "cell_targets"):
        return "cell_targets"
    # A cell must keep its place from turn to turn, and have a known place in each symmetric form.
    can_be_followed = (np.diff(turn.cells) == 1).all() and structure.symmetries
    stones = structure.stones
    return "stones" if can_be_followed and stones and stones_are_counted(moves, stones) else None


def _few_met_actions(structure: Structure, moves: Moves) -> list[int] | None:
    """Those that were ever legal and their images, if leaving out the rest is worth it."""
    orders = [form.actions for form in (*structure.symmetries, structure.relabelling) if form]
    met = np.asarray(moves.legal.any(0))
    while (grown := np.any([met, *(met[order] for order in orders)], 0)).sum() > met.sum():
        met = grown
    is_worth_it = (~met).sum() >= _UNMET_WORTH_LEAVING_OUT and not structure.action_feature_scales
    return np.flatnonzero(met).tolist() if is_worth_it else None


def _random_games(env: Enviroment, runner: GameRunner) -> list[Playouts]:
    generator, batches, num_moves = np.random.default_rng(0), list[Playouts](), 0
    affordable = (
        _MOST_PLAIN_MOVES
        if env.RULES_RUN_ON_THE_HOST
        else _MOST_OPERATIONS / max(runner.operations_per_move(), 1)
    )
    most_moves = min(_MOST_MOVES, _MOST_BYTES / runner.move_bytes, affordable)
    times_played = np.zeros(env.num_actions(), int)

    def choose(_: int, facts: Facts) -> np.ndarray:
        """At random, but first the actions that have hardly been seen at work."""
        is_new = facts.legal.copy()
        is_new[:, : len(times_played)] &= times_played < _TIMES_TO_SEE_AN_ACTION
        legal = np.where(is_new.any(1, keepdims=True), is_new, facts.legal)
        moves = random_moves(facts._replace(legal=legal), generator)
        np.add.at(times_played, moves[~facts.terminated & (moves < len(times_played))], 1)
        return moves

    while num_moves < most_moves and len(batches) * runner.num_games < _MOST_GAMES:
        batches.append(runner.play(choose, runner.most_moves))
        num_moves += batches[-1].moved.sum()
    return batches


def _beyond_a_classic_game(game: GameType, batches: Sequence[Playouts]) -> dict[str, Any]:
    if game.is_classic:
        return {}
    fields: dict[str, Any] = {"num_players": game.num_players, "has_chance": game.has_chance}
    if not game.is_scored and game.num_players == 2:
        return fields
    values = np.concatenate([_values_to_come(games) for games in batches])
    if game.is_scored:
        spread = max(values.std(), abs(values.mean()) / 10) or 0.25
        fields["usual_values"] = float(f"{values.mean():.3g}"), float(f"{spread:.3g}")
    else:
        fields["mean_value"] = round(float(values.mean().clip(-0.9, 0.9)), 2)
    return fields


def _values_to_come(games: Playouts) -> np.ndarray:
    """For each position before a move: what its player, or each of three or more, then got."""
    facts, moved = games.facts, games.moved[..., None]
    is_for_many = facts.rewards.shape[-1] > 0
    rewards = moved * (facts.rewards if is_for_many else facts.reward[..., None])
    values = np.zeros_like(rewards)
    for ply in range(len(rewards) - 1, 0, -1):
        values[ply - 1] = (
            rewards[ply] + (1 if is_for_many else facts.sign[ply, :, None]) * values[ply]
        )
    return np.nan_to_num(values[:-1][games.reached[1:]].reshape(-1))


def best_view(boards: Sequence[Board], batches: Sequence[Playouts], has_two_sides: bool) -> View:
    """The first reading of the observation on which lines win in the most directions."""
    views = (_view(board, batches, has_two_sides) for board in boards)
    return max(views, key=lambda view: len(view.lines.directions) if view.lines else 0)


def _view(board: Board, batches: Sequence[Playouts], has_two_sides: bool) -> View:
    moves, turn = gather_moves(board, batches)
    marks = list(range(len(moves.before)))
    stones = find_stones(moves, turn.marks) if board.grid and has_two_sides else None
    if board.grid and has_two_sides and not stones and (stones := find_colours(moves)):
        marks[stones[0]], marks[stones[1]] = stones[::-1]
        moves = _with_marks(moves, marks)
    lines = find_lines(board.grid, moves, stones[0]) if stones else None
    return View(board, moves, stones, marks, lines, turn)


def _with_marks(moves: Moves, marks: list[int]) -> Moves:
    """With two of the second player's marks swapped, or swapped back."""
    if marks == sorted(marks):
        return moves
    cells, actions = (list(range(array.shape[-1])) for array in (moves.before, moves.legal))
    return moves.relabelled(Relabelling(cells=cells, marks=marks, actions=actions))


def _declared(env: Enviroment, start: np.ndarray, relabelling: Relabelling) -> list[Symmetry]:
    """The game's own, or none if they do more than move entries about."""
    tables = permutation_tables(env)
    forms = sorted(
        {
            (*entries.tolist(), -1, *actions.tolist())
            for entries, actions in zip(*tables, strict=True)
        }
        if tables
        else ()
    )
    symmetries = [
        Symmetry(entries=list(form[: start.size]), actions=list(form[start.size + 1 :]))
        for form in forms
    ]
    if relabelling.cells == sorted(relabelling.cells):
        return symmetries
    # Drop symmetries that change the start: they swap the players' goals, undoing the relabelling.
    return [s for s in symmetries if np.array_equal(start.flat[s.entries], start.flat)]
