"""Plays natural rules at random, and works out their `Encoding`. The same rules give the same."""

import copy
import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import CodeType
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.game_type import read_game_type
from paxzero.game.module_state import ModuleState
from paxzero.game.natural import chance, own_dice
from paxzero.game.natural.asking import defines
from paxzero.game.natural.encoding import OUTCOMES, PENDING_MOVE, Board, Encoding, Key, View
from paxzero.game.natural.find_board import FoundBoard, find_board
from paxzero.game.natural.find_moves import classes_known_by_name, find_moves
from paxzero.game.natural.find_readings import ReadingFinder, depths_of
from paxzero.game.natural.find_views import Census, find_views
from paxzero.game.natural.history import History, Path, Seen, values_at
from paxzero.game.natural.keys import in_view, readings_along
from paxzero.game.natural.random_play import Game, RandomPlayer, Sample
from paxzero.game.natural.reader import AMOUNT, OFF_THE_BOARD
from paxzero.game.natural.results import find_cap, find_range
from paxzero.game.natural.values import attributes, in_order
from paxzero.game.plain.errors import explain
from paxzero.game.plain.watchdog import Watched

_MOST_PLANES, _MOST_THINGS = 48, 2048
_MOST_PENDING = 96  # inputs for the move and the outcomes so far, while chance is to move
_MOST_OUTCOMES, _OUTCOMES_UNSEEN = 256, 8
_MOVES_OF_AN_EXPERIMENT, _GAMES_OF_AN_EXPERIMENT = 300, (2, 16)
_BLANK_SHARE = 0.25  # of the cells that must hold a value for it to count as "empty"


def survey(game_class: type, arguments: Mapping[str, Any]) -> Encoding:
    """Raises UserError if the rules fail, or draw at random by themselves."""
    name = game_class.__name__

    def make() -> Any:
        return game_class(**copy.deepcopy(arguments))

    shared = ModuleState(game_class).objects
    generators = [each for each in shared.values() if isinstance(each, own_dice.GENERATORS)]
    dice_before = own_dice.states_of(generators)
    start = _first_game(make, name)
    declared = read_game_type(start, name, has_chance=False)
    player = RandomPlayer(make, name, declared.num_players, shared)
    has_own_dice = any(isinstance(v, own_dice.GENERATORS) for v in attributes(start).values())
    player.play(0, most_choices=30)
    player.shared = ModuleState(game_class).objects  # with the tables that are made on first use
    samples, games = list[Sample](), list[Game]()
    for seed, game in enumerate(player.games(samples)):
        games.append(game)
        if (has_own_dice and not seed) or own_dice.states_of(generators) != dice_before:
            own_dice.refuse_own_dice(name, functools.partial(player.play, seed), generators)
            dice_before = own_dice.states_of(generators)
    if not any(sample.moves for sample in samples):
        raise UserError(f"In {name}, no player ever moves: result must give None at the start.")

    own_size = _own_observation_size(start)
    if own_size:
        kept = (PENDING_MOVE, OUTCOMES)
        samples = [s._replace(named={n: s.named[n] for n in kept if n in s.named}) for s in samples]
    root = History((), [Seen(s.game, n, (), s.named) for n, s in enumerate(samples)])
    found = FoundBoard(Board(), {}, ())
    if not own_size:
        found = find_board(root, samples, player.num_players, player.shared.values())
    depths = functools.cache(lambda index: depths_of(samples[index].named, player.shared))
    matters = functools.partial(_matters, player, games)
    reading = ReadingFinder(found.board, player.num_players, matters, depths).of_the_game(
        root, found.grid
    )
    census = Census(found.board, reading, samples, player.num_players)
    views = find_views(census)
    planes, things, blanks = _inputs(census, views)

    lengths = [len(game.played) for game in games]
    is_open_ended = player.num_players == 1 and len({game.num_choices for game in games}) > 1
    ends, compares_scores = (declared.lowest, declared.highest), False
    if not defines(game_class, "return_range"):
        results = [game.results for game in games if game.results]
        ends, compares_scores = find_range(results, player.num_players, is_open_ended)
    has_cap = defines(game_class, "max_num_steps")
    return Encoding(
        board=found.board,
        reading=reading,
        views=views,
        planes=planes,
        things=things,
        blanks=blanks,
        moves=find_moves(samples, found, views),
        num_outcomes=_num_outcomes(game_class, games),
        max_num_steps=start.max_num_steps() if has_cap else find_cap(lengths, is_open_ended),
        return_range=(float(ends[0]), float(ends[1])),
        compares_scores=compares_scores,
        own_observation_size=own_size,
        known_by_name=classes_known_by_name(samples, games),
    )


def _first_game(make: Callable[[], Any], name: str) -> Any:
    """Its calls to chance take the outcomes in turn."""
    turns = iter(range(10**6))

    def take_turns(_: Any, options: Any) -> Any:
        outcomes = chance.outcomes_of(options)
        return outcomes[next(turns) % len(outcomes)].value

    try:
        with Watched(name):
            return chance.with_handler(take_turns, make)
    except Exception as error:
        raise explain(error, name, ()) from None


def _own_observation_size(start: Any) -> int:
    if not defines(type(start), "observation"):
        return 0
    try:
        return max(np.size(np.asarray(start.observation(), np.float32)), 1)
    except Exception as error:
        raise explain(error, type(start).__name__, ()) from None


def _matters(
    player: RandomPlayer, games: Sequence[Game], path: Path, change: Callable[[Any], None]
) -> bool:
    """Do the first games go differently if the values at the path are changed before each move?"""

    def tamper(game: Any) -> None:
        for value in values_at(game, path):
            if value is not None and id(value) not in player.shared:
                change(value)

    moves, (fewest, most) = 0, _GAMES_OF_AN_EXPERIMENT
    for seed, game in enumerate(games[:most]):
        if seed >= fewest and moves >= _MOVES_OF_AN_EXPERIMENT:
            break
        try:
            if player.play(seed, None, tamper, game.num_choices).course != game.course:
                return True
        except UserError:
            return True
        moves += game.num_choices
    return False


def _inputs(census: Census, views: Sequence[View]) -> tuple[tuple[Key, ...], ...]:
    """The planes, the things and the blanks. If there are too many, the rarest count as novel."""
    reading, board = census.reading, census.board
    counts: tuple[dict[Key, float], ...] = defaultdict(float), defaultdict(float)
    always: dict[Key, int] = defaultdict(int)
    seen_as = {key: [in_view(reading, view, key) for view in views] for key, _ in census.facts}
    for index, (key, cell) in enumerate(census.facts):
        for seat, own in enumerate(seen_as[key]):
            counts[cell == OFF_THE_BOARD][own] += census.seen[seat, index]
            always[own] += cell == OFF_THE_BOARD and census.is_always[seat, index]
    planes, things = counts
    blanks, by_place = set[Key](), defaultdict(list)
    for key, in_each_view in seen_as.items():
        along = [each for _, each in readings_along(reading, key)]
        if along[-1].how != "word" or any(each.how == "items" for each in along):
            continue
        if key in things and key[-1].removeprefix("-").isdecimal():
            for own in in_each_view:  # for the numbers that random play did not reach
                things.setdefault((*own[:-1], AMOUNT), 0)
        blanks |= {own for own in in_each_view if always[own] == len(views)}
        if key in planes:
            by_place[key[:-1]].append(key)
    num_choices = census.num_samples * (board.num_cells - len(board.holes))
    for keys in by_place.values():
        commonest, total = (
            max(sorted(keys), key=planes.__getitem__),
            sum(map(planes.__getitem__, keys)),
        )
        is_nobody_s = len({own[-1] for own in seen_as[commonest]}) == 1
        fills_the_board = total >= 0.7 * num_choices and planes[commonest] > _BLANK_SHARE * total
        if is_nobody_s and fills_the_board and (len(keys) > 1 or commonest[-1] == "None"):
            blanks |= set(seen_as[commonest])

    def commonest_of(found: dict[Key, float], most: int) -> tuple[Key, ...]:
        keys = sorted(found.keys() - blanks, key=lambda key: (-found[key], key))[:most]
        return tuple(sorted(keys, key=lambda key: list(map(in_order, key))))

    pending = {key: things.pop(key) for key in list(things) if key[0] in (PENDING_MOVE, OUTCOMES)}
    return (
        commonest_of(planes, _MOST_PLANES),
        commonest_of(things, _MOST_THINGS) + commonest_of(pending, _MOST_PENDING),
        tuple(sorted(blanks)),
    )


def _num_outcomes(game_class: type, games: Sequence[Game]) -> int:
    """Rules that name `chance` get room for it, even if random play never came to the call."""
    if most := max(game.most_outcomes for game in games):
        return min(most, _MOST_OUTCOMES)
    methods = (each for base in game_class.__mro__ for each in vars(base).values())
    codes = (each.__code__ for each in methods if inspect.isfunction(each))
    return _OUTCOMES_UNSEEN * any("chance" in _names_in(code) for code in codes)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
