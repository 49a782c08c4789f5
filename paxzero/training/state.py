"""The training state, and its form as named arrays in a state file."""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.devices import BY_COLUMN, BY_GAME, COPIED, to_host
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.positions import Positions, has_extra_turns
from paxzero.storage import migrations
from paxzero.storage.trees import named_leaves, stored_dtype, with_leaves
from paxzero.training.optimizer import OptimizerState, init_optimizer
from paxzero.training.replay import Replay, empty_replay
from paxzero.training.self_play import Games, new_games

Arrays = Mapping[str, np.ndarray]

_ACTIONS, _LEGAL, _POLICY = (f"replay/moves/{n}" for n in ("context/actions", "legal", "policy"))
_NUM_WRITTEN = "replay/num_written"
# Parts that begin anew where the saved ones are missing or have another shape
_OPTIONAL = ("games/fork/", "games/lines/", "games/novices/")


class State(NamedTuple):
    """All that training needs beside the weights and counters."""

    optimizer: OptimizerState
    games: Games
    replay: Replay
    best: pax.Module | None  # the weights that play, in a gated run


LAYOUT = State(COPIED, BY_GAME, Replay(BY_COLUMN, BY_COLUMN, COPIED, BY_COLUMN), COPIED)


def new_state(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> State:
    """That of a run that has not begun, on the host."""
    games = jit(lambda: new_games(env, settings.num_games))()
    best = agent if settings.gate else None
    return State(init_optimizer(settings, agent), games, empty_replay(settings, env, agent), best)


def to_arrays(state: State) -> dict[str, np.ndarray]:
    """A copy of every leaf, under a name that begins with its part's."""
    leaves = to_host(named_leaves(state))
    return {name: np.asarray(leaf, stored_dtype(leaf.dtype)) for name, leaf in leaves.items()}


def from_arrays(new: State, saved: Arrays) -> tuple[State, list[str]]:
    """The saved state, and the parts that are kept from `new` because it does not fit them."""
    leaves, unfit = named_leaves(new), list[str]()
    saved = _resized(migrated(saved, new.games.positions), *new.replay.moves.carry.shape)
    saved = _with_optional_parts(
        leaves, _with_lists_like(leaves, _with_room_for_moves(leaves, saved))
    )
    # Value targets run from the newest rows into the moves that follow, so the two go together.
    for parts in (("optimizer",), ("games", "replay"), ("best",)):
        wanted, found = (
            {name: leaf for name, leaf in arrays.items() if name.partition("/")[0] in parts}
            for arrays in (leaves, saved)
        )
        if _shapes(found) == _shapes(wanted):
            leaves |= {name: np.asarray(found[name], like.dtype) for name, like in wanted.items()}
        elif wanted and found:
            unfit += parts
    return with_leaves(new, leaves), unfit


def migrated(saved: Arrays, start: Positions) -> Arrays:
    """In today's form, whatever their version. `start` is a batch of new games."""

    def current_players(envs: Arrays) -> np.ndarray:
        games = with_leaves(start.env, {name: envs[name] for name in named_leaves(start.env)})
        return np.asarray(jax.vmap(lambda env: env.current_player())(games))

    game = migrations.GameFacts(
        num_players=start.past.totals.shape[1],
        first_seat=int(np.asarray(start.past.turn)[0]),
        current_players=current_players if has_extra_turns(start.env) else None,
    )
    return migrations.upgrade("training state", 1, dict(saved), game)


def _with_lists_like(new: Arrays, saved: Arrays) -> Arrays:
    """After a change of --max-legal-moves, the buffer keeps each position's likeliest moves."""
    if _POLICY not in saved or np.shape(saved.get(_ACTIONS, ())) == np.shape(new.get(_ACTIONS, ())):
        return saved
    length, legal, policy = new[_POLICY].shape[-1], saved[_LEGAL], saved[_POLICY]
    actions = saved.get(_ACTIONS, np.broadcast_to(np.arange(legal.shape[-1]), legal.shape))
    lists = {
        name: np.zeros((*legal.shape[:2], length), new[name].dtype)
        for name in (_ACTIONS, _LEGAL, _POLICY)
        if name in new
    }
    for row, is_legal in enumerate(legal):
        game, entry = np.nonzero(is_legal)
        ranks = np.argsort(np.argsort(~is_legal - policy[row], axis=1, kind="stable"), axis=1)
        place = (ranks if _ACTIONS in new else actions[row])[game, entry]
        game, entry, place = (each[place < length] for each in (game, entry, place))
        for name, old in ((_ACTIONS, actions), (_LEGAL, legal), (_POLICY, policy)):
            if name in lists:
                lists[name][row, game, place] = old[row, game, entry]
    lists[_POLICY] /= np.maximum(lists[_POLICY].sum(-1, keepdims=True), 1e-30)
    return {name: array for name, array in saved.items() if name != _ACTIONS} | lists


def _with_optional_parts(new: Arrays, saved: Arrays) -> Arrays:
    """Saved games go on after a change of the move cap, or if an earlier version lacked a part."""
    optional = {
        name: saved[name] if name in saved and saved[name].shape == leaf.shape else leaf
        for name, leaf in new.items()
        if name.startswith(_OPTIONAL)
    }
    others = {name: array for name, array in saved.items() if not name.startswith(_OPTIONAL)}
    return others | optional if "games/positions/num_moves" in saved else saved


def _with_room_for_moves(new: Arrays, saved: Arrays) -> Arrays:
    """Plain games in progress are lines of actions, filled up to a cap that may have risen."""
    widened = {}
    for name, lines in saved.items():
        if name.endswith("/env/actions") and name in new and lines.ndim == new[name].ndim == 2:
            missing = max(new[name].shape[1] - lines.shape[1], 0)
            widened[name] = np.pad(lines, ((0, 0), (0, missing)), constant_values=-1)
    return {**saved, **widened}


def _resized(saved: Arrays, num_rows: int, num_games: int) -> Arrays:
    """With the newest rows that fit. Further games start as copies of the first ones."""
    before = np.shape(saved.get("replay/value_target", ()))[:2]
    if len(before) != 2 or 0 in before or before == (num_rows, num_games):
        return saved
    num_written = int(np.max(saved.get(_NUM_WRITTEN, 0)))
    kept = min(num_written, before[0], num_rows)
    rows = (num_written - kept + np.arange(num_rows)) % before[0]
    games = np.arange(num_games) % before[1]
    resized = {**saved, _NUM_WRITTEN: np.array(kept)}
    for name, array in saved.items():
        if name.startswith("games/") and array.shape[:1] == before[1:]:
            resized[name] = array[games]
        elif name.startswith("replay/") and array.shape[:2] == before:
            resized[name] = array[rows[:, None], games]
            resized[name][kept:] = 0
    return resized


def _shapes(arrays: Mapping[str, jax.Array | np.ndarray]) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}
