"""Counts in sentences."""


def counted(count: float, noun: str) -> str:
    """As in "1 game" and "1,200 games", for a noun whose plural adds an s."""
    return f"{count:,.10g} {noun}{'s' * (count != 1)}"
