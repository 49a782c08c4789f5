"""A user's game, in a folder of their own."""

import json

import pytest

from helpers import CONNECT_TWO, NIM, SMALL, run_python


def paxzero(*words, cwd, **variables):
    program = "import sys, paxzero.cli as c; sys.exit(c.main())"
    return run_python("-c", program, *words, cwd=cwd, **variables)


@pytest.mark.slow
def test_the_manual_s_game_is_learned_beside_the_user_s_own_modules(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/__init__.py").write_text("from games.nim import Nim")
    (tmp_path / "games/nim.py").write_text(NIM)
    (tmp_path / "agents.py").write_text("")
    (tmp_path / "utils.py").write_text("raise SystemExit('the engine imported utils.py')")
    train = "train", "--game", "games.nim.Nim", "--num-iterations", 5, "--eval-interval", 0
    status, output = paxzero(*train, cwd=tmp_path)
    assert status == 0 and "Warning" not in output, output

    # Whoever leaves a multiple of 4 wins. Action 0 takes one stone.
    heaps = [stones for stones in range(1, 16) if stones % 4]
    (tmp_path / "heaps.txt").write_text("\n".join("start" + " 0" * (15 - n) for n in heaps))
    flags = ["--positions", "heaps.txt", "--num-simulations", 0, "--json"]
    status, output = paxzero("analyze", "runs/Nim", *flags, cwd=tmp_path)
    assert [json.loads(line)["action"] + 1 for line in output.splitlines()] == [
        n % 4 for n in heaps
    ]

    status, output = paxzero("play", "--game", "games.nim.Nim", cwd=tmp_path)
    assert status == 0 and "The agent plays 2" in output and "1 1 0 0 0]" in output


@pytest.fixture
def own_game(tmp_path):
    """Writes the manual's game with one change, as a module that no other test has imported."""

    def write(old, new):
        assert old in NIM
        (tmp_path / f"{tmp_path.name}.py").write_text(NIM.replace(old, new))
        return f"{tmp_path.name}.Nim"

    return write


def test_an_error_in_the_game_keeps_its_traceback(cli, own_game):
    with pytest.raises(ZeroDivisionError):
        cli("train", "--game", own_game("action + 1", "action + 1 / 0"))


def test_a_missing_import_in_the_game_is_not_taken_for_a_missing_game(cli, own_game):
    with pytest.raises(ModuleNotFoundError, match="not_installed"):
        cli("train", "--game", own_game("import pax", "import not_installed"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("jnp.array(15)", "15", "changes the type or shape of self.stones"),
        ("jnp.arange(1, 4)", "jnp.arange(4)", "invalid_actions must give booleans of shape (3,)"),
        ("1.0, 0.0)", "1.0, jnp.zeros(2))", "reward of shape (), not (2,)"),
        ("return 3", "return 3.0", "num_actions must give a positive Python int"),
    ],
)
def test_a_slip_in_the_shapes_is_explained(cli, own_game, old, new, cause):
    assert cause in cli("train", "--game", own_game(old, new)).refusal()


@pytest.mark.slow
def test_a_game_in_another_style_trains_resumes_and_plays(cli, own_game):
    extras = """
    def __init__(self, limit=float("inf"), size=15):
        super().__init__()
        self.current_player = jnp.array(-1)
        self.mixed = (jnp.ones(2), 3)
        self.reset()

    @pax.pure
    def step(self, action):
        self.stones = self.stones - (action + 1.0)
        return self, 10 * (self.stones == 0)

    def observation(self):
        return jnp.zeros(16).at[self.stones.astype(int)].set(self.mixed[0].at[0].get())

    def parse_action(self, text):
        return {"1": 0, "2": 1, "all": 2}[text]

    def num_actions"""
    game = own_game("\n    def num_actions", extras)
    train = ["train", "--game", game, *SMALL, "--eval-interval", 0, "--num-iterations"]
    assert "size must be a number" in cli(*train, 1, "--game-args", "size=abc").refusal()
    assert "The last move pays 10" in cli(*train, 1).refusal()
    assert "Warning: the game paid a reward of size 10" in cli(*train, 1, "--skip-check").success()
    assert "do not fit" not in cli(*train, 2).success()
    out = cli("play", "--human-first", "--num-simulations", 0, typed="0\n@2\n").success()
    assert "'0' is not a move. Legal moves: 1 2 @2" in out and "The agent plays" in out


def test_a_game_s_own_notation_defaults_and_printed_board_are_used(cli, own_game):
    extras = """
    def parse_action(self, text):
        return ["one", "two", "three"].index(text)

    def format_action(self, action):
        return ["one", "two", "three"][action]

    def render(self):
        print("|" * int(self.stones))

    def default_settings(self):
        return {"num_iterations": 1, "eval_interval": 0, "agent_args": {"width": 8}}

    def num_actions"""
    game = own_game("\n    def num_actions", extras)
    assert "for 1 iterations" in cli("train", "--game", game, *SMALL).success()
    out = cli("analyze", "runs/Nim", "--moves", "three three three three one").success()
    assert out.startswith("||\n") and "best move two" in out
    assert "Legal moves: one two three" in cli("analyze", "runs/Nim", "--moves", "0").refusal()


def test_an_installed_agent_trains_and_is_loaded_once_named(cli):
    agent = ["--agent", "toys.BatchNormAgent"]
    flags = [*SMALL, "--num-iterations", 1, "--eval-interval", 0]
    assert " ".join(agent) in cli("train", "--game", CONNECT_TWO, *agent, *flags).success()
    analyze = ["analyze", "runs/Connect2Game", "--num-simulations", 0, "--json"]
    assert "--agent" in cli(*analyze).refusal()
    alone = json.loads(cli(*analyze, *agent).success())
    with open("positions.txt", "w") as file:
        file.write("start\n0\n1 2\n")
    batch = cli(*analyze, *agent, "--positions", "positions.txt").success()
    assert json.loads(batch.splitlines()[0])["policy"] == pytest.approx(alone["policy"], abs=1e-5)
