"""The protocol's fixed places for handicap stones."""


def most_fixed_stones(size: int) -> int:
    """On a board of size x size."""
    return 0 if size < 7 else 4 if size == 7 or size % 2 == 0 else 9


def fixed_points(size: int, count: int) -> list[int]:
    """The actions for up to `most_fixed_stones`. Row 0 is the top one."""
    near = 2 if size < 12 else 3
    far, middle = size - 1 - near, size // 2
    places = [(far, near), (near, far), (near, near), (far, far)]
    places += [(middle, near), (middle, far), (far, middle), (near, middle)]
    has_centre = count > 4 and count % 2 == 1
    chosen = places[: count - has_centre] + [(middle, middle)] * has_centre
    return [row * size + column for row, column in chosen]
