"""Guesses the network of a pickle that has no record, from the names and shapes of its weights."""

import fnmatch
from contextlib import suppress
from typing import Any

import numpy as np

from paxzero.storage.trees import Leaves

_GAME_NET, _RESNET = "agents.game_net.GameNet", "agents.resnet.ResNet"
# A game's default network may have been any of these when the pickle was written.
EARLIER_DEFAULT_AGENTS = (
    *("agents.mlp.ResidualMLP", _RESNET, "agents.connect_four_net.ConnectFourNet"),
    *("agents.gomoku_net.GomokuNet", "agents.hex_net.HexNet", "agents.othello_net.OthelloNet"),
)


def sizes_in(weights: Leaves, agent: str) -> dict[str, Any]:
    """The `agent_args` that the weights imply, for networks whose defaults differ by machine."""

    def count(pattern: str, *shape: int) -> int:
        """Only layers that are whole, so that a small file cannot ask for a huge network."""
        return sum(np.shape(weights[name]) == shape for name in fnmatch.filter(weights, pattern))

    with suppress(KeyError, IndexError):  # loading will say what does not fit
        if agent == _RESNET and (channels := np.shape(weights["stem/weight"])[1]):
            num_blocks = count("blocks/*/first/weight", 3, 3, channels, channels)
            return {"channels": channels, "num_blocks": num_blocks}
        if agent == _GAME_NET and (width := np.shape(weights["head/weight"])[0]):
            stem = weights.get("tower/stem/weight")
            channels = 0 if stem is None else np.shape(stem)[1]
            return {
                "width": width,
                "depth": count("layers/*/weight", width, width),
                "channels": channels,
                "num_blocks": count("tower/blocks/*/mix/weight", channels, channels),
                "gated": "tower/blocks/0/gate/weight" in weights,
                "tower_only": "of_inputs/weight" not in weights,
            }
    return {}
