"""The picture of rules that keep their board and their cards in their own way."""

import functools
import itertools

import numpy as np
import pytest

from examples.natural.draughts import Draughts
from examples.natural.mosaic import Mosaic
from examples.natural.onitama import Onitama
from examples.natural.quoridor import Quoridor
from natural_games import Spells
from paxzero.game.move_values import move_value
from paxzero.game.plain.hosted_game import host_game
from paxzero.notation.pictures import view_of
from paxzero.notation.referee import Referee
from undrawn_games import Towers


@functools.cache
def positions(game):
    """Of a random game: the rules' object, its view, and the clicks for each move."""
    env = host_game(game, {"size": 5, "walls": 3} if game is Quoridor else {})
    referee, generator, found = Referee(env, 8), np.random.default_rng(7), []
    history = [referee.start]
    while not (board := history[-1]).is_over and len(history) < 70:
        if not board.is_chance:
            view = view_of(history)
            clicks = [(move_value(board.env, t["action"]), t["clicks"]) for t in view["targets"]]
            assert len(dict(clicks)) == board.legal.sum()
            found.append((board.env.plain_game(), view, clicks))
        history += referee.play([board], [generator.choice(np.flatnonzero(board.legal))])
    return found


def by_cell(view, key):
    return {(c["y"], c["x"]): c[key] for c in view["cells"] if c.get(key) not in (None, "")}


def places(clicks):
    return tuple((click["y"], click["x"]) for click in clicks if isinstance(click, dict))


def test_heights_and_workers_are_shown_and_a_move_is_three_clicks():
    for game, view, clicks in positions(Towers):
        cells = itertools.product(range(4), repeat=2)
        assert by_cell(view, "level") == {(r, c): h for r, c in cells if (h := game.heights[r][c])}
        sides = {cell: view["sides"][seat].lower() for cell, seat in by_cell(view, "piece").items()}
        assert sides == {cell: worker.side for cell, worker in game.workers.items()}
        for action, made in clicks:
            whole = (game.place(), *(divmod(cell, 4) for cell in divmod(action, 16)))
            assert places(made) in (whole, whole[:2])
        assert len({places(made) for _, made in clicks}) == len(clicks)


@pytest.mark.slow
def test_draughts_has_its_kings_and_its_jumps():
    for game, view, clicks in positions(Draughts):
        assert view["sides"] == ["Black", "White"]
        assert by_cell(view, "piece") == {at: each.color.value for at, each in game.pieces.items()}
        assert set(by_cell(view, "symbol")) == {at for at, each in game.pieces.items() if each.king}
        assert all(places(made) in (path, (path[0], path[-1])) for path, made in clicks)
    assert any(by_cell(view, "symbol") for _, view, _ in positions(Draughts))


def test_walls_run_the_way_that_they_block():
    for game, view, clicks in positions(Quoridor):
        drawn = {
            (round((y + y2 - 1) / 2), round((x + x2 - 1) / 2), "h" if y == y2 else "v")
            for (x, y), (x2, y2) in (edge["points"] for edge in view["edges"])
        }
        assert drawn == game.walls
        assert by_cell(view, "piece") == {cell: seat for seat, cell in enumerate(game.pawns)}
        for (verb, row, column, *_), made in clicks:
            offset = 0.5 * (verb == "wall")
            assert places(made)[-1] == (row + offset, column + offset)


def test_a_counter_of_cards_shows_each_card_with_its_count():
    game, view, _ = positions(Spells)[-1]
    (panel,) = (panel for panel in view["panels"] if panel["label"] == "Cast")
    shown = {item["card"]: item["count"] for item in panel["items"]}
    assert shown == {spell.name: count for spell, count in game.cast.items()}


def test_only_the_mover_s_cards_can_be_clicked():
    for game, view, clicks in positions(Onitama):
        items = [item for panel in view["panels"] for item in panel["items"]]
        assert len([item for item in items if item.get("card") and item["text"]]) == 5
        assert [item["name"] for item in items if "name" in item] == game.hands[game.turn]
        assert all(card in made and places(made) == tuple(way) for (card, *way), made in clicks)


@pytest.mark.slow
def test_a_tile_is_clicked_in_its_own_tray():
    for _, view, clicks in positions(Mosaic):
        holders = {i["name"]: p["label"] for p in view["panels"] for i in p["items"] if "name" in i}
        assert all(holders[made[0]] == f"Trays {move.tray}" for move, made in clicks)
