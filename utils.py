"""paxzero's public helper functions."""

from paxzero.backend.callbacks import CheckedProgram
from paxzero.base.classes import import_class
from paxzero.game import functional
from paxzero.game.functional import batched_policy, replicate, reset_env, select_tree
from paxzero.models.loading import load_model, make_directories, save_model

env_step = CheckedProgram(functional.env_step)

__all__ = [
    "batched_policy",
    "env_step",
    "import_class",
    "load_model",
    "make_directories",
    "replicate",
    "reset_env",
    "save_model",
    "select_tree",
]
