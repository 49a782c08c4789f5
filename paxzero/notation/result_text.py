"""The ways in which people write a game's result: 1-0, B+R, "White resigns", a name or a code."""

import functools
import math
import re
import unicodedata
from typing import NamedTuple

Scores = tuple[float, ...]
"""A number for each player. The highest wins."""

_NO_RESULT = re.compile(
    r"[?*\-]*|void|unknown|unfinished|ongoing|abandoned|aborted|no ?result|both lost|n/?a|nan|none"
    r"|null|無勝負|无胜负|打ち?掛け?"
)
_DRAW = re.compile(
    r"d|=|1/2|(an? |agreed )?(draw|drawn|tie|tied|jigo)\b.*"
    r"|持碁|ジゴ|引き?分け?|和[棋局]?|平局|무승부|빅"
)
_WINS = r"\+|\b(?:wins?|won|winner|victory|beats?|by)\b|胜|勝|승"
_LOSES = r"\b(?:resign\w*|los[est]+|forfeit\w*)\b|负|負|패|认输|投了"
_VERB = re.compile(f"(?P<wins>{_WINS})|{_LOSES}")
_BLACK, _WHITE = ("b", "black", "黑", "黒", "흑"), ("w", "white", "白", "백")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")

Names = tuple[tuple[str, str], ...]
"""Who played each side, such as (("black", "Ann"), ("white", "Bo"))."""


class Convention(NamedTuple):
    """What a file's author meant by a single number, and by a colour."""

    numbers: str = "sign"  # one of NUMBER_CONVENTIONS
    black: int = 0  # Black's seat, unless the game itself has a side of that name


NUMBER_CONVENTIONS = (
    "sign",  # the first player's result or lead: 1, -1, and 0 for a draw
    "points",  # the first player's: 1, 0, and 0.5 for a draw
    "seat from 1",  # the winner's, and 0 for a draw
    "seat from 0",  # the winner's, and -1 for a draw
)


class Outcome(NamedTuple):
    """What a result says."""

    scores: Scores
    has_numbers: bool = False  # were the `scores` written out? If not, they only mark the winners.

    @property
    def winners(self) -> tuple[bool, ...]:
        """For each player: has nobody a higher score?"""
        return tuple(math.isclose(score, max(self.scores), abs_tol=1e-9) for score in self.scores)


def normalized(text: str) -> str:
    """In lower case, with plain digits, dashes and spaces."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{FRACTION SLASH}", "/")
    return " ".join(re.sub("[\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]", "-", text).split())


def states_nothing(text: str) -> bool:
    """Such as an empty cell, `*`, `?` or Void."""
    return bool(_NO_RESULT.fullmatch(normalized(text)))


@functools.lru_cache(maxsize=4096)
def read_outcome(
    text: str, num_players: int, own_sides: tuple[str, ...], names: Names, convention: Convention
) -> Outcome | None:
    """None if `text` is no result under the `convention`.

    `own_sides` are what the game calls its players, such as Red and Yellow, if it does.
    """
    text, sides = normalized(text), _sides(num_players, own_sides, convention)
    if not re.match(r"[bw] ?\+", text):  # which is a colour, even if a player's name is B
        people = [normalized(name) for _, name in names]
        unique = [(s, p) for (s, _), p in zip(names, people, strict=True) if people.count(p) == 1]
        sides |= {person: sides[side] for side, person in unique if person and side in sides}
    if text in sides:
        return _win(sides[text], num_players)
    plain = re.sub(r"(?<=\S) ?\([^()]*\)$", "", text)  # as in "1-0 (time)"
    if _DRAW.fullmatch(plain):
        return _win(None, num_players)
    if numbers := _numbers(plain):
        if len(numbers) == num_players:
            return Outcome(numbers, has_numbers=True)
        return _from_code(numbers[0], num_players, convention) if len(numbers) == 1 else None
    return _from_sentence(plain, sides, num_players)


def _win(seat: int | None, num_players: int) -> Outcome:
    return Outcome(tuple(float(each == seat) for each in range(num_players)))


def _sides(num_players: int, own_sides: tuple[str, ...], convention: Convention) -> dict[str, int]:
    """Each word for a player, with its seat."""
    own = {normalized(side): seat for seat, side in enumerate(own_sides[:num_players]) if side}
    sides = dict(zip(ORDINALS, range(num_players), strict=False))
    first = int(convention.numbers != "seat from 0")
    for seat in range(num_players):
        sides |= {f"{word}{seat + first}": seat for word in ("p", "player", "player ", "player_")}
    if num_players == 2:
        black = own.get("black", convention.black)
        sides |= {"x": 0, "o": 1} | dict.fromkeys(_BLACK, black) | dict.fromkeys(_WHITE, 1 - black)
    return sides | {side: seat for side, seat in own.items() if not side.startswith("player")}


def _numbers(text: str) -> Scores:
    """Of "1-0", "1/2-1/2", "27:37", "1 -1" or "[1, 0, 0]". Empty for any other text."""
    listed = re.sub(r"^[\[(](.*[ ,].*)[\])]$", r"\1", text).replace("1/2", "0.5")
    try:
        numbers = tuple(map(float, re.split(r"(?<=\d)(?:-| - | ?[:,;] ?| )", listed)))
    except ValueError:
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()


def _from_code(code: float, num_players: int, convention: Convention) -> Outcome | None:
    if convention.numbers.startswith("seat"):
        seat = code - (convention.numbers == "seat from 1")
        return _win(int(seat), num_players) if seat in range(-1, num_players) else None
    if num_players != 2:
        return None
    if convention.numbers == "sign":
        return Outcome((code, -code), has_numbers=abs(code) > 1)
    return Outcome((code, 1 - code)) if code in (0, 0.5, 1) else None


def _from_sentence(text: str, sides: dict[str, int], num_players: int) -> Outcome | None:
    """Its first verb is about the player before it ("B+R"), or else after it ("won by Black")."""
    words = "|".join(map(re.escape, sorted(sides, key=len, reverse=True)))
    named = list(re.finditer(f"(?<![a-z0-9])({words})(?![a-z]|(?<=[a-z0-9])[0-9])", text))
    if not named:
        return None
    if not (verb := _VERB.search(text)):
        is_only_a_side = text == f"{named[0][1]} player"
        return _win(sides[named[0][1]], num_players) if is_only_a_side else None
    before = [side for side in named if side.end() <= verb.start()]
    seat = sides[(before[-1] if before else named[0])[1]]
    if verb["wins"] and (before or verb[0] not in ("+", "by")):
        return _win(seat, num_players)
    return _win(1 - seat, 2) if num_players == 2 and not verb["wins"] else None
