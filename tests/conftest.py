import gc
import io
import os
import shutil
import sys
import tempfile
from typing import NamedTuple

import pytest
from hypothesis import settings

# Tests compile the same few programs many times, in this process and in its children.
_CACHE = tempfile.TemporaryDirectory(prefix="paxzero-tests-")
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", _CACHE.name)
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
# Compiling is most of their time. .ci/run sets 0 for tests whose answers depend on the compiler.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
os.environ["JAX_TRACEBACK_IN_LOCATIONS_LIMIT"] = "0"  # or each operation notes its whole stack
os.environ.setdefault("JAX_PLATFORMS", "cpu")  # or cuda,cpu to test a GPU
if os.environ["JAX_PLATFORMS"] != "cpu":
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # the tests' processes share its memory
    os.environ.setdefault("JAX_DEFAULT_MATMUL_PRECISION", "float32")  # comparisons need its digits
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", SE_OFFLINE="true")

import paxzero  # noqa: E402, F401  (where it is not installed, pax imports only after it)

gc.set_threshold(100_000)  # JAX's caches grow large, and Python would search them again and again
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def refusal(self):
        """The one message of a command that failed."""
        assert self.status == 1, self
        assert self.err.count("Error: ") == 1 and "Traceback" not in self.err, self.err
        return self.err[self.err.index("Error: ") :]

    def success(self):
        assert self.status == 0, self
        return self.out


@pytest.fixture(autouse=True)
def seeded_weights():
    """A network that a test makes does not depend on which tests ran before."""
    import pax

    pax.seed_rng_key(0)


@pytest.fixture(autouse=True)
def quick_reviews(monkeypatch):
    """Hints and reviews search a little, unless a test undoes this."""
    monkeypatch.setattr("paxzero.analysis.searcher.affordable_simulations", lambda _: 64)


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch, request):
    """The checker plays for a moment only, except in its own tests."""
    if request.path.parent.name != "checker":
        monkeypatch.setattr("paxzero.checker.checker._SECONDS_FOR_BATCHES", 0.2)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty working directory."""
    from paxzero.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*words, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        capsys.readouterr()
        return Result(main([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def reference_run(tmp_path_factory):
    """Four quick iterations of Connect Two, never interrupted. Tests must not change it."""
    from helpers import QUICK
    from paxzero.cli import main

    folder = tmp_path_factory.mktemp("reference") / "run"
    assert main(["train", *QUICK, "--num-iterations", "4", "--save-path", str(folder)]) == 0
    return folder


@pytest.fixture
def run(reference_run, tmp_path):
    """A copy of the reference run, to change at will."""
    return shutil.copytree(reference_run, tmp_path / "run")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, which can reach loopback alone."""
    from selenium import webdriver

    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage window-size=1100,1000"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver
