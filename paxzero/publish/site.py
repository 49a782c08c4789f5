"""A folder of static files in which people play the agent, with no server behind it."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.analysis.analyst import search_boards
from paxzero.analysis.effort import affordable_simulations
from paxzero.backend.javascript.compiler import compile_functions
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.positions import (
    Positions,
    advance,
    legal_actions,
    outcome_chances,
    risky_actions,
    seats,
)
from paxzero.notation import explanations
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee, stack
from paxzero.play.text import ordinal
from paxzero.play.web.static_files import BOARD_FILES, STATIC
from paxzero.publish import site_check
from paxzero.publish.site_board import Reader, find_board
from paxzero.publish.site_names import name_trees
from paxzero.search.node import FOR_PLAY
from paxzero.search.puct import choose_by_puct, conclude
from paxzero.search.tree import add_nodes, plant
from paxzero.storage import files
from paxzero.storage.models import Model

FORMAT_VERSION = 1
_SIMULATIONS, _USUAL_SIMULATIONS = (0, 8, 50, 200, 800), 200
_NUM_GAMES, _MOST_MOVES, _NUM_DRAWN = 16, 2000, 200
_NUM_SAMPLES, _SAMPLE_LENGTH = 4, 300


class _State(NamedTuple):
    """What the page keeps of a position."""

    positions: Positions  # a batch of one
    player: jax.Array  # int32, counted as `Board.player` is
    totals: jax.Array  # float32[P]
    owners: jax.Array  # int32[cells]


def write(model: Model, out: Path, force: bool) -> None:
    """Make the folder `out`. In an earlier export, other files than its own stay, such as .git."""
    if model.env.RULES_RUN_ON_THE_HOST:
        raise UserError(
            f"{model.blueprint.game} has rules in plain Python, which a page cannot run. You can "
            "port them to JAX (docs/compiled-rules.md), and export with --game naming that class. "
            "Or export the network alone to an .onnx file, for rules of your own in JavaScript. Or "
            "keep Python, and run `paxzero serve`."
        )
    is_a_page = force and (out / "search.bin").exists()
    if force and out.is_dir() and any(out.iterdir()) and not is_a_page:
        raise UserError(f"{out} is not an exported page, so it is not replaced even by force.")
    games = _random_games(model.env)
    going_on = [board for game in games for board in game if not board.is_over]
    chosen = np.random.default_rng(0).permutation(len(going_on))[:_NUM_DRAWN]
    board = find_board([going_on[index] for index in (0, *chosen)])
    description = _describe(model, games, board.view) | {
        "targets": board.targets,
        "drops": board.drops,
    }
    fixed = [*Path(__file__).with_name("static").iterdir(), *(STATIC / n for n in BOARD_FILES)]
    contents = {path.name: path.read_bytes() for path in fixed}
    contents["game.json"] = json.dumps(description, default=lambda a: a.tolist()).encode()
    programs = _programs(model, stack(games[0][:1], 1), board.read)
    modules = {name: compile_functions(functions) for name, functions in programs.items()}
    site_check.check(model, games, modules)
    for name, (source, data) in modules.items():
        contents |= {f"{name}.js": source.encode(), f"{name}.bin": data}
    with contextlib.nullcontext(out) if is_a_page else files.staged(out, force) as folder:
        folder.mkdir(exist_ok=True)
        for name, content in contents.items():
            with files.atomic_write(folder / name) as file:
                file.write(content)


def _programs(model: Model, first: Positions, read: Reader) -> dict[str, Any]:
    """The functions of rules.js and of search.js, each with its arguments."""
    game, agent = game_type(model.env), model.agent.eval()

    def describe(positions: Positions, player: Any, totals: Any, before: Any) -> dict[str, Any]:
        env, legal = jax.tree.map(lambda leaf: leaf[0], positions.env), legal_actions(positions)
        cells = read(env, player)
        if before is not None and game.num_players == 2:
            # With the last move, the observation may or may not pass to the other player.
            other = read(env, 1 - player)
            passes = ~legal.any() & ((other[0] != before).sum() < (cells[0] != before).sum())
            cells = jax.tree.map(lambda a, b: jnp.where(passes, a, b), other, cells)
        state = _State(positions, player, totals, cells[0])
        facts = {"legal": legal, "chances": outcome_chances(positions), "numbers": cells[1]}
        is_at_the_cap = positions.num_moves >= env.max_num_steps()
        facts["is_cut_off"] = is_at_the_cap & jnp.logical_not(env.is_terminated())
        return state._asdict() | facts | {"positions": jax.tree.leaves(positions)}

    def start(positions: Positions) -> dict[str, Any]:
        """From an argument, since constants are worked out without XLA's rewrites."""
        player = seats(positions)[0].astype(jnp.int32) * bool(game.value_shape)
        return describe(positions, player, jnp.zeros(game.num_players), None)

    def step(state: _State, move: jax.Array) -> dict[str, Any]:
        positions, (rewards,) = advance(state.positions, move)
        shift = state.player - seats(state.positions)[0]
        player, reward = (seats(positions)[0] + shift) % game.num_players, jnp.roll(rewards, shift)
        return describe(positions, player, state.totals + reward * game.scale, state.owners)

    def search(positions: Positions, num_simulations: jax.Array) -> dict[str, Any]:
        growth = plant(positions, max(_SIMULATIONS) + 1, None, FOR_PLAY)
        tree = add_nodes(agent, growth, 0, num_simulations + 1, choose_by_puct).tree
        result = conclude(tree, num_simulations, risky_actions(positions))
        return {"action": result.action, "policy": result.policy, "value": result.value}

    like = jax.eval_shape(start, first)
    state = _State(first, *(like[name] for name in _State._fields[1:]))
    return {
        "rules": {
            "first": (lambda: jax.tree.leaves(first), ()),
            "start": (start, (first,)),
            "step": (step, (state, np.zeros(1, np.int32))),
        },
        "search": {"search": (search, (first, np.int32(0)))},
    }


def _random_games(env: Enviroment) -> list[History]:
    referee, generator = Referee(env, _NUM_GAMES), np.random.default_rng(0)
    games = [[referee.start] for _ in range(_NUM_GAMES)]
    while going := [g for g in games if not g[-1].is_over and len(g) <= _MOST_MOVES]:
        boards = [game[-1] for game in going]
        moves = [int(generator.choice(np.flatnonzero(board.legal))) for board in boards]
        for game, board in zip(going, referee.play(boards, moves), strict=True):
            game.append(board)
    return list(games)


def _describe(model: Model, games: Sequence[History], view: Any) -> dict[str, Any]:
    start = games[0][0]
    sides = [f"the {ordinal(seat)} player" for seat in range(len(start.totals))]
    return {
        "format_version": FORMAT_VERSION,
        "title": explanations.title(start),
        "aim": explanations.aim(start),
        "sides": view["sides"] if view and len(view["sides"]) == len(sides) else sides,
        "view": view,
        "columns": (jax.eval_shape(lambda env: env.observation(), model.env).shape or (1,))[-1],
        "num_actions": model.env.num_actions(),
        "names": name_trees([board for game in games for board in game]),
        "levels": _SIMULATIONS,
        "level": _first_level(model),
        # As it loads, the page checks that the visitor's browser gets the same.
        "samples": [
            [[b.last_action, np.flatnonzero(b.legal).sum(), b.player, *b.totals] for b in opening]
            for opening in (game[:_SAMPLE_LENGTH] for game in games[:_NUM_SAMPLES])
        ],
        "start_value": _start_value(model, start),
    }


def _first_level(model: Model) -> int:
    """Simulations for a hint, and for a move until a visitor chooses. A large network has fewer."""
    most = min(_USUAL_SIMULATIONS, affordable_simulations(model))
    return max(count for count in _SIMULATIONS if count <= most)


def _start_value(model: Model, start: Board) -> float:
    return float(next(search_boards(model.agent, [start], 0, 1)).value)
