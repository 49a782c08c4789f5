"""The documented names and flags. Taking one off needs its upgrade step in CHANGELOG.md."""

import inspect
import re

import pytest

import paxzero
import utils
from games.env import Enviroment, Environment, PlainGame
from paxzero import kit
from paxzero.base.settings import flag
from paxzero.game.compiled_game import HOOKS
from utils import import_class

FLAGS = {
    "train": """game game_args agent agent_args save_path resume_from init_from
        num_iterations minutes seed method num_simulations
        num_considered_actions value_scale prior_weight opening_moves
        opening_exploration exploration exploration_sharpness td_lambda
        cell_weight settled_at num_games moves_per_round
        rounds_per_iteration replay_size batch_size sample_reuse
        learning_rate weight_decay precision opponent opponent_share gate
        save_interval keep_newest keep_every tensorboard wandb
        wandb_artifacts eval_interval skip_check coordinator num_processes
        process_id cluster replay_candidates records shallow_search
        branching value_loss varied_openings hindsight sparring""",
    "play": """game game_args agent agent_args model level seconds num_simulations
        seed human_first load save force encoding seat""",
    "serve": """game game_args agent agent_args model level seconds num_simulations
        seed host port public_url""",
    "gtp": """game game_args agent agent_args model level seconds num_simulations
        seed resign_below encoding""",
    "analyze": """game game_args agent agent_args model moves positions
        num_simulations json save force encoding""",
    "export": """game game_args agent agent_args model out format all_iterations
        with_state force""",
    "check-game": """game game_args seed against""",
    "insights": """game game_args agent agent_args models num_games num_simulations seed
        out force save_games json""",
    "arena": """game game_args agent agent_args num_games num_simulations seed
        players all_iterations opening_moves engine_timeout save_games json""",
    "run": """num_games num_simulations seed spec_file name save_path mode jobs
        gpus json""",
    "check-specs": """paths""",
    "report": """num_games num_simulations seed runs game agent out force""",
}
FUNCTIONS = {
    paxzero: {
        "train": "game",
        "open_model": "model",
        "analyze": "model moves num_simulations",
        "load_policy": "model num_simulations",
        "save_position": "path game moves game_args force",
        "load_position": "path game",
        "save": "path tree force",
        "load": "path template",
        "read_games": "path game game_args",
        "check_game": "game game_args seed",
        "run_arena": "players num_games num_simulations seed",
        "insights": "model num_games num_simulations seed",
        "export": "model out format all_iterations with_state force",
        "read_metrics": "run",
        "report": "runs num_games num_simulations seed",
        "show_game": "game moves game_args",
    },
    utils: {
        "batched_policy": "agent states",
        "replicate": "value repeat",
        "reset_env": "env",
        "env_step": "env action",
        "import_class": "path",
        "select_tree": "pred a b",
        "save_model": "agent save_path iteration",
        "load_model": "game_class agent_class load_path iteration",
        "make_directories": "base_path variant",
    },
    kit: {
        "lines": "shape length directions",
        "has_line": "cells length directions",
        "shift": "cells direction",
        "neighbours": "cells directions",
        "flood_fill": "start within directions",
        "grid_symmetries": "state action_weights",
        "draw_cells": "labels num_columns marked",
        "grid_view": "style sides stones last_cell",
        "mark_cells": "view cells",
        "mark_lines": "view stones length",
        "check_range": "name value least most",
        "did_you_mean": "word choices",
    },
}
CLASSES = {
    "games.connect_two.Connect2Game": "",
    "games.tic_tac_toe.TicTacToeGame": "",
    "games.connect_four.Connect4Game": "num_rows num_cols",
    "games.gomoku.GomokuGame": "num_rows num_cols",
    "games.hex.HexGame": "size",
    "games.othello.OthelloGame": "",
    "games.kalah.KalahGame": "",
    "games.go.GoGame": "size komi",
    **{f"games.go.Go{n}x{n}": "komi" for n in (5, 7, 9, 13, 19)},
    "games.pgx_adapter.PgxGame": "name",
    "games.open_spiel_adapter.OpenSpielGame": "name",
    "games.pig.PigGame": "goal",
    "games.game_2048.Game2048": "",
    "games.backgammon.BackgammonGame": "",
    "games.chinese_checkers.ChineseCheckersGame": "",
    "agents.mlp.ResidualMLP": "input_dims num_actions width depth",
    "agents.resnet.ResNet": "input_dims num_actions channels num_blocks cell_actions",
    "agents.connect_four_net.ConnectFourNet": "input_dims num_actions width depth",
    "agents.gomoku_net.GomokuNet": "input_dims num_actions width depth",
    "agents.hex_net.HexNet": "input_dims num_actions width depth",
    "agents.othello_net.OthelloNet": "input_dims num_actions width depth",
    "agents.game_net.GameNet": """input_dims num_actions structure width depth channels num_blocks
        cell_actions gated tower_only""",
    "paxzero.kit.InARowGame": "num_rows num_cols line_length",
}
METHODS = """reset step is_terminated observation canonical_observation num_actions max_num_steps
    invalid_actions symmetries parse_action format_action render default_settings current_player
    cell_targets for_self_play cell_features action_features board_view with_turn_handed_over
    shipped_model adjustable_arguments risky_actions num_players chance_probabilities return_range
    format_outcome title aim commentary remarks"""
PLAIN_METHODS = (
    "num_actions max_num_steps legal_actions play current_player result observation copy"
)
KIT = """TurnGame TwoPlayerGame GridGame View Forms UserError bitboards MAX_SIDE FOUR_NEIGHBOURS
    SIX_NEIGHBOURS EIGHT_NEIGHBOURS LINE_DIRECTIONS"""


def begins_with(function, names):
    return list(inspect.signature(function).parameters)[: len(names.split())] == names.split()


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(cli, command):
    """Each heads a row of the help, as a flag or as a positional argument."""
    rows = set(re.findall(r"^  (\S+)", cli(command, "--help-all").success(), re.MULTILINE))
    assert [name for name in FLAGS[command].split() if not {flag(name), name.upper()} & rows] == []


def test_functions_and_classes_keep_their_arguments():
    for module, functions in FUNCTIONS.items():
        for name, arguments in functions.items():
            assert begins_with(getattr(module, name), arguments), name
    for path, arguments in CLASSES.items():
        assert begins_with(import_class(path).__init__, f"self {arguments}"), path


def test_the_game_s_interface_and_the_kit_keep_their_names():
    assert Environment is Enviroment and set(METHODS.split()) <= {*dir(Enviroment), *HOOKS}
    assert set(PLAIN_METHODS.split()) <= set(dir(PlainGame))
    assert [name for name in KIT.split() if not hasattr(kit, name)] == []
    assert set(FUNCTIONS[paxzero]) <= set(dir(paxzero))
