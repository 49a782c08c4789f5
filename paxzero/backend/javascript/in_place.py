"""Lets a loop change an array in place, where the program copies it, changes it and copies it back.

Without this, each simulation of a search would copy the whole tree several times.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

_NAME, _COPY = re.compile(r"\bv\d+\b"), re.compile(r"(v\d+)\.set\((v\d+), 0\);")


def without_round_trips(statements: Sequence[str], declarations: Iterable[str]) -> list[str]:
    """The same program. An array that a declaration reads has a second name, and is left alone."""
    aliased = {name for line in declarations for name in _NAME.findall(line)[1:]}
    lines, blocks = list(statements), _blocks(statements)
    uses: dict[str, set[int]] = defaultdict(set)  # the lines that name each array
    for number, line in enumerate(lines):
        for name in _NAME.findall(line):
            uses[name].add(number)

    def copies_leading_to(last: int, original: str, copy: str) -> dict[str, int]:
        """Each with the line that makes it, if each takes over for good from the one before."""
        chain, end = {}, last
        while copy != original:
            first = min(uses[copy])
            made = _COPY.fullmatch(lines[first])
            if (
                not made
                or made[1] != copy
                or max(uses[copy]) != end
                or blocks[first] != blocks[last]
            ):
                return {}
            chain[copy], copy, end = first, made[2], first
        is_read_meanwhile = any(end < use < last for use in uses[original])
        return {} if is_read_meanwhile or aliased & {original, *chain} else chain

    for last in range(len(lines)):  # inner loops end first
        if (back := _COPY.fullmatch(lines[last])) and (
            chain := copies_leading_to(last, *back.groups())
        ):
            original = back[1]
            for copy in chain:
                for number in uses.pop(copy):
                    lines[number] = re.sub(rf"\b{copy}\b", original, lines[number])
                    uses[original].add(number)
            for number in (*chain.values(), last):
                lines[number] = ""
                uses[original].remove(number)
    return list(filter(None, lines))


def _blocks(statements: Sequence[str]) -> list[int]:
    """For each, a number that it shares with those that always run when it does."""
    found, open_blocks = [], [-1]
    for number, line in enumerate(statements):
        found.append(open_blocks[-1])
        if line.endswith("{"):
            open_blocks.append(number)
        elif line == "}":
            open_blocks.pop()
        elif line.endswith("break;"):
            open_blocks[-1] = number
    return found
