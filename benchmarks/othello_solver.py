"""Solves Othello endgames by alpha-beta, with no code in common with paxzero's rules.

A side's discs are an integer, whose bit n is cell n, row by row.
"""

import functools
from collections.abc import Iterator

_FULL = 2**64 - 1
_WAYS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def _ray(cell: int, down: int, right: int) -> list[int]:
    steps = ((cell // 8 + n * down, cell % 8 + n * right) for n in range(1, 8))
    return [1 << (8 * row + column) for row, column in steps if 0 <= row < 8 and 0 <= column < 8]


_RAYS = {1 << cell: [_ray(cell, *way) for way in _WAYS] for cell in range(64)}


def after_each_move(mine: int, theirs: int) -> Iterator[tuple[int, int]]:
    """Both sides' discs, the next mover's first."""
    empty = _FULL & ~(mine | theirs)
    while disc := empty & -empty:
        empty ^= disc
        turned = 0
        for ray in _RAYS[disc]:
            run = 0
            for cell in ray:
                if not cell & theirs:
                    turned |= run if cell & mine else 0
                    break
                run |= cell
        if turned:
            yield theirs ^ turned, mine | turned | disc


@functools.lru_cache(maxsize=2**20)
def _leads_by(lead: int, mine: int, theirs: int) -> bool:
    """Can the mover end with at least `lead` discs more?"""
    later = list(after_each_move(mine, theirs))
    if not later and not any(after_each_move(theirs, mine)):
        return mine.bit_count() - theirs.bit_count() >= lead
    if (mine | theirs).bit_count() < 58:  # moves that leave few replies are settled soonest
        later.sort(key=lambda discs: len(list(after_each_move(*discs))))
    return not all(_leads_by(1 - lead, *discs) for discs in later or [(theirs, mine)])


def outcome(mine: int, theirs: int) -> int:
    """1, 0 or -1 for the mover."""
    return 1 if _leads_by(1, mine, theirs) else 0 if _leads_by(0, mine, theirs) else -1
