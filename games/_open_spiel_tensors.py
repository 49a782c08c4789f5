"""Turns OpenSpiel's observation tensor into the true board, with the player to move."""

from typing import Any, NamedTuple

import numpy as np

from games._open_spiel_loading import load

# Hex's nine planes tell stones apart by the edges that they reach: black, white and empty.
_PLAIN_HEX = (slice(5, 9), slice(0, 4), slice(4, 5))


class View(NamedTuple):
    """How to read one game's tensors."""

    shape: tuple[int, ...]
    num_seat_marks: int = 0  # planes or entries at the end, one for each seat but the first
    merged_planes: tuple[slice, ...] = ()

    def observe(self, state: Any, player: int) -> np.ndarray:
        """float32[entries + marks] for a flat tensor, else [planes + marks, ...]."""
        tensor = np.array(state.observation_tensor(player), np.float32).reshape(self.shape)
        if self.merged_planes:
            tensor = np.stack([tensor[planes].sum(0) for planes in self.merged_planes])
        if not self.num_seat_marks:
            return tensor
        planes = tensor[None] if tensor.ndim == 2 else tensor
        marks = np.zeros((self.num_seat_marks, *planes.shape[1:]), np.float32)
        if player:
            marks[player - 1] = 1
        return np.concatenate([planes, marks])


def declared_view(game: Any) -> View:
    """The tensor as OpenSpiel gives it."""
    return View(tuple(game.observation_tensor_shape()))


def true_view(game: Any) -> tuple[Any, View]:
    """With the game whose states it reads, which has the same rules."""
    parameters = {"name": game.get_type().short_name, **game.get_parameters()}
    inner = parameters
    while isinstance(inner.get("game"), dict):  # as in misere(game=hex())
        inner = inner["game"]
    shape, merged = declared_view(game).shape, tuple[slice, ...]()
    if inner["name"] == "hex" and shape[1] != shape[2]:
        if inner.pop("plain_obs_tensor", False):  # which OpenSpiel writes to the wrong addresses
            game, merged = load(parameters.pop("name"), parameters)[0], _PLAIN_HEX
        num_planes, num_columns, num_rows = declared_view(game).shape
        shape = (num_planes, num_rows, num_columns)
    elif inner["name"] == "gomoku":  # whose planes are declared flat
        num_axes = inner.get("dims", 2)
        shape = (shape[0], *[round(shape[1] ** (1 / num_axes))] * num_axes)
    return game, View(shape, game.num_players() - 1, merged)
