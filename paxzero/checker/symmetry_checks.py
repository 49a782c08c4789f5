"""Checks each symmetry by playing a game's image beside the game."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from paxzero.base.errors import UserError
from paxzero.checker.findings import Finding, Rule
from paxzero.checker.traced_checks import describe_error
from paxzero.game.compiled_game import Enviroment
from paxzero.study.declared_symmetries import declared_forms
from paxzero.study.playouts import Facts, GameRunner, Playouts

_MOST_POSITIONS = 200


class _BadFormError(Exception):
    pass


def check_symmetries(env: Enviroment, runner: GameRunner, games: Playouts) -> Iterator[Finding]:
    """Replay some of `games` through every form that leaves the start as it is."""
    try:
        start = games.facts.canonical[0, 0]
        forms = _forms(env, start)
        fixing = [k for k, (state, _) in enumerate(forms) if _alike(state, start)]
        if runner.game.has_chance:
            fixing, detail = [], "Not checked by replay: symmetries() cannot map chance outcomes."
            yield Finding(Rule.SYMMETRIES, detail, severity="note")
        elif len(fixing) < len(forms):
            yield Finding(
                Rule.SYMMETRIES,
                f"{len(forms) - len(fixing)} of the {len(forms)} forms change the starting "
                "position, so no game can be replayed through them.",
                severity="note",
            )
        yield from _compare_with_known_positions(env, games, len(forms), fixing)
        # Several rounds only where a game has more forms than a batch has games
        for first in range(0, len(fixing), runner.num_games):
            images = _Images(env, games, fixing[first : first + runner.num_games], runner.num_games)
            runner.play(images.follow, len(games.actions) + 1)
            yield from images.findings
    except _BadFormError as error:
        yield Finding(Rule.SYMMETRIES, str(error))


def _compare_with_known_positions(
    env: Enviroment, games: Playouts, num_forms: int, replayed: list[int]
) -> Iterator[Finding]:
    """For symmetries not replayed: if a transformed position was seen, compare its legal moves."""
    facts, known = games.facts, defaultdict(list)
    for place in map(
        tuple, np.argwhere(games.reached & ~facts.terminated & ~facts.chances.any(-1)).tolist()
    ):
        known[facts.canonical[place].tobytes()].append(place)
    for place, *_ in list(known.values())[:: 1 + len(known) // _MOST_POSITIONS]:
        forms = _forms(env, facts.canonical[place])
        if len(forms) > num_forms:
            detail = "There are more forms here than at the start, and those cannot be replayed."
            yield Finding(Rule.SYMMETRIES, detail, games.moves(*place), "warning")
        for index, (state, source) in enumerate(forms):
            images = known.get(state.astype(facts.canonical.dtype).tobytes(), ())
            wanted = facts.legal[place][source]
            if (
                images
                and index not in replayed
                and not any(np.array_equal(facts.legal[i][: len(source)], wanted) for i in images)
            ):
                detail = (
                    f"symmetries()[{index}] moves the board and the actions differently: the moved "
                    "position came up in another game, with other legal moves than the moved ones."
                )
                yield Finding(Rule.SYMMETRIES, detail, games.moves(*place), "warning")


class _Images:
    """Game i of a batch is one of the original games, seen through one of the forms."""

    def __init__(self, env: Enviroment, games: Playouts, forms: list[int], size: int) -> None:
        self.env, self.games = env, games
        self.pairs = [(i // len(forms), forms[i % len(forms)]) for i in range(size)]
        self.sign = np.ones(size)  # 1 where the one who began is to move
        self.findings: list[Finding] = []

    def follow(self, ply: int, image: Facts) -> np.ndarray:
        """Compare each image with its original, and give the image of the next move or -1."""
        actions, listed = np.full(len(self.pairs), -1), {}
        self.sign *= image.sign if ply else 1
        for i, (game, form) in enumerate(self.pairs):
            if self.findings or not self.games.reached[ply, game]:
                continue
            original = Facts(*(fact[ply, game] for fact in self.games.facts))
            if game not in listed:
                listed[game] = _forms(self.env, original.canonical)
            # A game that turns the board for the second player may renumber the forms with it.
            choices = listed[game][form : form + 1] + (listed[game] if self.sign[i] < 0 else [])
            seen = Facts(*(fact[i] for fact in image))
            faults = []
            for state, source in choices:
                faults.append(_difference(original, seen, state, source, ply))
                if not faults[-1]:
                    if ply < len(self.games.actions):
                        actions[i] = np.argmax(source == self.games.actions[ply, game])
                    break
            if faults and all(faults):
                detail = (
                    f"When the same moves are played through form {form} of symmetries (counting "
                    f"from 0), {faults[0]}."
                )
                self.findings.append(Finding(Rule.SYMMETRIES, detail, self.games.moves(ply, game)))
        return actions


def _difference(
    original: Facts, image: Facts, state: np.ndarray, source: np.ndarray, ply: int
) -> str | None:
    if not _alike(image.canonical, state):
        return "another board results, so this symmetry moves the board and actions differently"
    if image.terminated != original.terminated:
        return "one game is over and the other is not"
    if ply and not _alike(image.reward, original.reward):
        return f"the last move pays {image.reward:g} and not {original.reward:g}"
    if not original.terminated and not np.array_equal(image.legal, original.legal[source]):
        return "the legal moves differ from the original's after this symmetry is applied to them"
    if ply and not original.terminated and image.sign != original.sign:
        return "another player is to move"
    return None


def _forms(env: Enviroment, state: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each form's observation, and for each of its actions the original one, int[A]."""
    numbers = np.arange(env.num_actions(), dtype=np.float32)
    try:
        forms = declared_forms(env, state, numbers)
    except UserError as error:
        raise _BadFormError(error) from None
    except Exception as error:
        raise _BadFormError(describe_error("symmetries", error)) from None
    for index, (_, source) in enumerate(forms):
        if not np.array_equal(np.sort(source), numbers):
            raise _BadFormError(
                f"symmetries()[{index}] must rearrange the weights, and keep each once."
            )
    return [(image, source.astype(int)) for image, source in forms]


def _alike(a: np.ndarray, b: np.ndarray) -> bool:
    return np.array_equal(a, b) or np.allclose(
        np.float32(a), np.float32(b), atol=1e-4, equal_nan=True
    )
