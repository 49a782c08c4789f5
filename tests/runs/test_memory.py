"""The estimate of a run's memory."""

import pytest

from agents.game_net import GameNet
from game_nets import ROW, opinionated
from paxzero.base.settings import TrainSettings
from paxzero.runs.memory import estimate_memory
from paxzero.study.structure import parse_structure


def test_the_memory_of_a_learning_step_grows_with_a_wide_tower():
    _, env, agent = opinionated(ROW)
    structure = parse_structure(agent.structure_json)
    narrow, wide = (
        estimate_memory(
            TrainSettings(),
            env,
            GameNet(structure.board.observation_shape, env.num_actions(), structure, channels=n),
        )["--batch-size"]
        for n in (48, 96)
    )
    assert wide / narrow == pytest.approx(2, rel=0.15)
