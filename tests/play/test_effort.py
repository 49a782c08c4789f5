"""How much a hint or a move against the clock searches."""

import jax

import paxzero
from games.hex import HexGame
from games.othello import OthelloGame
from helpers import CONNECT_TWO, stand_in
from paxzero.analysis.effort import affordable_simulations
from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS
from paxzero.study.structure import parse_structure


def test_hints_search_less_where_the_tower_s_weights_are_used_at_every_cell():
    model = paxzero.open_model(OthelloGame().shipped_model())
    weights = sum(w.size for w in jax.tree.leaves(model.agent.parameters()))
    forms = len(parse_structure(model.agent.structure_json).symmetries)
    assert 64 < affordable_simulations(model) < 2**30 / (2 * weights * forms)


def test_a_search_against_the_clock_looks_at_one_form():
    model = paxzero.open_model(HexGame().shipped_model())
    averaged = Searcher(model)
    plain = Searcher(model._replace(agent=model.agent.without_averaging()))
    (board,) = averaged.referee.play([averaged.referee.start], [9])

    def value(searcher, *limit):
        return searcher.search(board, SearchLimit(*limit)).analysis.value

    # With no time at all, a search has one simulation.
    assert value(averaged, 10_000, 0) == value(plain, 1)
    assert value(averaged, 100, 0) == value(averaged, 1) != value(plain, 1)


def test_the_two_highest_levels_race_the_clock():
    races = [name for name, level in LEVELS.items() if SearchLimit(*level[:2]).is_a_race()]
    assert races == ["strong", "full"]


def test_games_with_one_searcher_size_their_hints_once(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "paxzero.analysis.searcher.affordable_simulations", lambda model: asked.append(model) or 8
    )
    searcher = Searcher(stand_in(CONNECT_TWO))
    for seat in range(2):
        GameInProgress(searcher, LEVELS["easy"], seat)
    assert len(asked) == 1
