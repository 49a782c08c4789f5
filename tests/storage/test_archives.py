"""Archives as users make them, and as nobody should."""

import gzip
import io
import json
import os
import shutil
import stat
import tarfile
import tempfile
import zipfile

import pytest

import paxzero
from helpers import ROOT
from paxzero.storage import archives


@pytest.fixture(autouse=True)
def no_temporary_file_is_left(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    yield
    assert os.listdir(tmp_path / "tmp") == []


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("depth", ["", "My Models/2026/best"])
def test_a_model_is_found_at_any_depth_among_macos_s_extras(tmp_path, reference_run, kind, depth):
    folder = shutil.copytree(reference_run, tmp_path / "packed" / depth)
    (tmp_path / "packed/__MACOSX").mkdir()
    for junk in (folder / "._model_iteration_9.pkl", folder / ".DS_Store", "__MACOSX/x.pkl"):
        (tmp_path / "packed" / junk).write_bytes(b"\0\5\26\7")
    archive = shutil.make_archive(tmp_path / "models", kind, tmp_path / "packed")
    model = paxzero.open_model(archive)
    assert str(model.source) == os.path.join(archive, depth, "model_iteration_4.pkl")
    assert paxzero.open_model(model.source.with_name("model_iteration_2.pkl")).iteration == 2


def test_several_models_are_listed_and_each_can_be_named(cli, run):
    shutil.copytree(ROOT / "tests/fixtures/export_v1", "all/b/export")
    shutil.move(run, "all/a")
    shutil.make_archive("all", "zip", "all")
    for name in ("all.zip", "all.zip/c"):
        choices = cli("analyze", name).refusal().splitlines()[1:]
        assert choices == ["  all.zip/a", "  all.zip/b/export"]
    assert paxzero.open_model("all.zip/b").env.num_actions() == 9


def test_windows_s_backslashes_are_separators(tmp_path, reference_run):
    with zipfile.ZipFile(tmp_path / "M.ZIP", "w") as archive:
        archive.writestr("run\\", "")
        for path in reference_run.iterdir():
            archive.writestr(f"run\\{path.name}", path.read_bytes())
    assert paxzero.open_model(tmp_path / "M.ZIP").iteration == 4


def header(name, **fields):
    entry = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(entry, field, value)
    return entry.tobuf(tarfile.GNU_FORMAT)


def zipped(*entries, **options):
    with zipfile.ZipFile(content := io.BytesIO(), "w", **options) as archive:
        for entry in entries:
            archive.writestr(entry, "")
    return content.getvalue()


def zip_link():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = stat.S_IFLNK << 16
    return zipped(entry)


END = bytes(10240)
BAD = [
    ("a.tar", header("../out") + END, "leads out of it"),
    ("a.tar", header("/out") + END, "leads out of it"),
    ("a.zip", zipped("a/../../out"), "leads out of it"),
    ("a.zip", zipped("C:\\out"), "leads out of it"),
    ("a.tar", header("x", type=tarfile.SYMTYPE, linkname="run") + END, "is a link"),
    ("a.tar", header("x", type=tarfile.LNKTYPE, linkname="run") + END, "is a link"),
    ("a.tar", header("x", type=tarfile.FIFOTYPE) + END, "special file"),
    ("a.zip", zip_link(), "is a link"),
    ("a.tar.gz", gzip.compress(header("x", size=2**40)), "limit of 2 GiB"),
    ("a.tar.gz", gzip.compress(header("x", size=2**33, type=tarfile.GNUTYPE_LONGNAME)), "too long"),
    ("a.tar", header("x") * 101 + END, "over 100 members"),
    ("a.zip", zipped("a/" * 50 + "x"), "levels of folders"),
    ("a.zip", zipped("x", compression=zipfile.ZIP_BZIP2), "another method than deflate"),
    ("a.tar", header("x"), "cut short"),
    ("a.zip", zipped("notes.txt"), "a.zip holds no model"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD, ids=range(len(BAD)))
def test_what_could_do_harm_is_refused(cli, tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 100)
    (tmp_path / name).write_bytes(content)
    message = cli("analyze", name).refusal()
    assert cause in message and str(tmp_path) not in message
    assert sorted(os.listdir()) == [name, "tmp"]


def test_nothing_is_imported_from_an_archive(cli, run):
    record = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps({**record, "game": "packed_game.Game"}))
    (run / "packed_game.py").write_text("open('imported', 'w').close()")
    shutil.make_archive("m", "zip", run)
    shutil.rmtree(run)
    assert "name it with --game" in cli("analyze", "m.zip").refusal()
    assert (
        "no module packed_game" in cli("analyze", "m.zip", "--game", "packed_game.Game").refusal()
    )
    assert not os.path.exists("imported")
