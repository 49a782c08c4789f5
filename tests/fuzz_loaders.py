"""Mutates our own files, and fails on anything but a load or a UserError. Takes a count."""

import bz2
import collections
import gzip
import json
import random
import resource
import shutil
import signal
import sys
from pathlib import Path

import psutil

import paxzero
from games.go import Go5x5
from paxzero.base.errors import UserError
from paxzero.experiments.specs import read_specs
from paxzero.notation import position_files, sgf
from paxzero.notation.referee import Referee
from paxzero.notation.replay import history_of
from paxzero.storage.model_files import read_model
from paxzero.storage.weights import load_weights

FIXTURES = Path(__file__).parent / "fixtures"
SPARE_BYTES, SECONDS_A_FILE = 2**30, 20


def mutate(content, generator):
    content = bytearray(content)
    for _ in range(generator.choice([1, 1, 2, 5])):
        # Most of a model is weights, so go for the headers and indexes at either end too.
        at = generator.choice([generator.randrange(-600, 600), generator.randrange(2**30)])
        at, length = at % max(len(content), 1), generator.choice([0, 1, 1, 4, 50, len(content)])
        junk = [generator.randbytes(min(length, 8)), b"\xff" * 4, b"9", b"", content[at - 30 : at]]
        content[at : at + length] = generator.choice(junk)
    return bytes(content)


def targets():
    """The file to mutate, how it is packed, and what reads it."""
    shutil.copytree(FIXTURES, "f")
    shutil.copytree(FIXTURES.parents[1] / "specs", "specs")
    shutil.make_archive("run", "zip", "f/run_v1")
    shutil.make_archive("run", "gztar", "f/run_v1")
    Path("game.sgf").write_text("(;GM[1]SZ[5]KM[0.5]AB[aa:ab]C[a \\] b];W[cc](;B[dd];W[])(;B[tt]))")
    agent, go = paxzero.open_model("f/run_v1").agent, Referee(Go5x5(), 1)
    four = Referee(paxzero.open_model("f/connect_four_v1").env, 1)

    def model(path):
        return lambda: load_weights(agent, read_model(path, with_state=True).weights, Path(path))

    for name in ("model_iteration_1.pkl", "run.json", "training_state_1.npz"):
        yield f"f/run_v1/{name}", None, model("f/run_v1")
    for name in ("f/model_v1.safetensors", "f/model_v1.pbz2", "run.zip", "run.tar.gz"):
        yield name, None, model(name)
    yield "f/model_v1.pbz2", bz2, model("f/model_v1.pbz2")
    yield "run.tar.gz", gzip, model("run.tar.gz")
    for name in ("paxzero.json", "_METADATA", "manifest.ocdbt"):
        yield f"f/export_v1/{name}", None, lambda: read_model("f/export_v1")
    saved = Path("f/position_v1.json")
    yield saved, None, lambda: history_of(four, position_files.read_record(saved).position(saved))
    yield "game.sgf", None, lambda: history_of(go, sgf.read(Path("game.sgf"), Go5x5()).position)
    for path in Path("specs").iterdir():
        yield path, None, lambda path=path: list(read_specs(path))


def main(count):
    cases, refused = list(targets()), collections.Counter()
    for _, _, load in cases:
        load()
    cap = psutil.Process().memory_info().data + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    for name, packer, load in cases:
        original, generator = Path(name).read_bytes(), random.Random(str(name))
        for attempt in range(count):
            content = mutate(packer.decompress(original) if packer else original, generator)
            Path(name).write_bytes(packer.compress(content) if packer else content)
            signal.alarm(SECONDS_A_FILE)
            try:
                load()
            except UserError as error:
                assert not isinstance(error.__context__, MemoryError), (name, attempt)
                refused[f"{name}{' unpacked' * bool(packer)}"] += 1
        Path(name).write_bytes(original)
    print(json.dumps(refused))


if __name__ == "__main__":
    main(int(sys.argv[1]))
