"""Getting Pyodide, with small files in place of the real ones and scripts in place of npm."""

import hashlib
import io
import sys
import tarfile

import pytest

from paxzero.base.errors import UserError
from paxzero.publish.site import runtime
from paxzero.publish.site.runtime import NUMPY_WHEEL, UnavailableError, get_runtime

FILES = {"pyodide.js": b"a script", "python_stdlib.zip": b"a library", NUMPY_WHEEL: b"a wheel"}
ARCHIVE = f"pyodide-{runtime.VERSION}.tgz"


def pack(folder, files):
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / ARCHIVE, "w:gz") as archive:
        for name in files.keys() - {NUMPY_WHEEL}:
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(files[name])
            archive.addfile(member, io.BytesIO(files[name]))
    (folder / NUMPY_WHEEL).write_bytes(files[NUMPY_WHEEL])
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts an npm and a pip on an empty PATH, which copy from a folder or else fail."""
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()}
    monkeypatch.setattr(runtime, "_SHA256", hashes)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(registry):
        for program, file in (("npm", ARCHIVE), ("pip", NUMPY_WHEEL)):
            copy = f"import shutil, sys; shutil.copy({str(registry / file)!r}, sys.argv[-1])"
            script = copy if registry.exists() else "raise SystemExit('no route to the registry')"
            (tmp_path / program).write_text(f"#!{sys.executable} -S\n{script}\n")
            (tmp_path / program).chmod(0o755)

    return install


def test_it_is_fetched_once_and_again_if_the_cache_is_damaged(install, tmp_path):
    install(pack(tmp_path / "registry", FILES))
    assert get_runtime() == FILES
    install(tmp_path / "nowhere")
    assert get_runtime() == FILES
    next((tmp_path / "cache").glob("*/pyodide.js")).write_text("a scr")
    with pytest.raises(UnavailableError, match=r"(?s)no route to the registry.*--pyodide"):
        get_runtime()
    install(tmp_path / "registry")
    assert get_runtime() == FILES


def test_a_file_with_another_hash_is_refused_and_not_kept(install, tmp_path):
    install(other := pack(tmp_path / "registry", FILES | {"pyodide.js": b"another script"}))
    for folder in (None, other):
        with pytest.raises(UserError, match=r"pyodide\.js in .* has the wrong SHA-256"):
            get_runtime(folder)
    assert not (tmp_path / "cache").exists()


def test_a_folder_needs_no_npm_whether_it_is_packed_or_not(install, tmp_path):
    with pytest.raises(UnavailableError, match=r"(?s)npm, which is not installed.*npm pack"):
        get_runtime()
    assert get_runtime(pack(tmp_path / "packed", FILES)) == FILES
    (loose := tmp_path / "loose").mkdir()
    with pytest.raises(UserError, match="holds neither"):
        get_runtime(loose)
    for name, data in FILES.items():
        (loose / name).write_bytes(data)
    assert get_runtime(loose) == FILES
    (loose / ARCHIVE).write_text("half an archive")
    with pytest.raises(UserError, match="is damaged"):
        get_runtime(loose)
