"""The two files that an install puts beside its packages, run as `site` would run them."""

import sysconfig

from helpers import NIM, ROOT, run_python


def run_installed(script, folder, paths=(ROOT,)):
    """With -S, so that whatever is really installed here does not start."""
    paths = [*map(str, (ROOT / "startup", *paths)), sysconfig.get_path("purelib")]
    start = f"import site, sys; sys.path += {paths}; before = set(sys.modules)\n"
    start += f"site.addsitedir({str(ROOT / 'startup')!r})\n"
    return run_python("-S", "-c", start + script, cwd=folder, PYTHONPATH="")


def test_the_manual_s_game_imports_in_isort_s_order_beside_a_user_s_own_games(tmp_path):
    assert NIM.index("import pax") < NIM.index("from games.env")
    (tmp_path / "games").mkdir(), (tmp_path / "games/__init__.py").touch()
    (tmp_path / "games/nim.py").write_text(NIM)
    script = "from games.nim import Nim; print(Nim().step(1)[0].stones)"
    assert run_installed(script, tmp_path) == (0, "13\n")
    script = "from games.env import PlainGame; assert 'jax' not in sys.modules"
    assert run_installed(script, tmp_path) == (0, "")


def test_starting_python_loads_one_small_module(tmp_path):
    script = "print(*(m for m in set(sys.modules) - before if 'encodings' not in m))"
    assert run_installed(script, tmp_path) == (0, "_paxzero_startup\n")


def test_other_programs_import_their_own_modules_of_those_names(tmp_path):
    (tmp_path / "pax.py").write_text("print('mine')")
    script = "import importlib.util, pax; print(importlib.util.find_spec('agents.none'))"
    (tmp_path / "agents").mkdir()
    for paths in ([ROOT], []):  # the second is an editable install whose checkout has gone
        assert run_installed(script, tmp_path, paths) == (0, "mine\nNone\n")
