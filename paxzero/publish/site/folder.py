"""A folder of static files in which people play the agent, with no server behind it."""

import contextlib
import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import jax

from paxzero.backend.javascript.compiler import compile_functions
from paxzero.backend.javascript.recording import Recorded, recording
from paxzero.backend.javascript.script import Callback
from paxzero.base.errors import Notice, UserError
from paxzero.game.networks import StructuredNetwork
from paxzero.models.loading import Model
from paxzero.notation import pictures
from paxzero.play.web.static_files import STATIC
from paxzero.publish.engine import Module
from paxzero.publish.in_page import start
from paxzero.publish.in_page.bare_game import read_arrays
from paxzero.publish.in_page.programs import Compiled, name_of
from paxzero.publish.in_page.server import Server, SmallSearcher, Snapshot
from paxzero.publish.site import check, snapshot
from paxzero.publish.site.bare_game import Bare, without_drawing_code
from paxzero.publish.site.runtime import NUMPY_WHEEL, Runtime, get_runtime
from paxzero.publish.site.sources import Sources, StaysBehindError, zipped
from paxzero.search.layout import node_bytes
from paxzero.storage import files

_HERE = Path(__file__).parent
# To endings that every host knows
_RENAMED = {"pyodide.asm.mjs": "pyodide.asm.js", NUMPY_WHEEL: "numpy.zip"}
_SIGNS_OF_A_PAGE = ("static/search.bin", "search.bin")  # the second, of paxzero 0.2
_LOADING = "Loading… The first visit fetches about 20 MB. This page does not load as a file://."
_TREE_BYTES, _FEWEST_NODES, _MOST_NODES = 2**22, 801, 4096


def write(
    model: Model, out: Path, force: bool, hide_source: bool = False, pyodide: Path | None = None
) -> None:
    """Make the folder `out`. In an earlier export, other files than its own stay, such as .git."""
    is_a_page = force and any((out / name).exists() for name in _SIGNS_OF_A_PAGE)
    if force and out.is_dir() and any(out.iterdir()) and not is_a_page:
        raise UserError(f"{out} is not an exported page, so it is not replaced even by force.")
    if hide_source and model.env.RULES_RUN_ON_THE_HOST:
        raise UserError(
            f"The rules of {model.blueprint.game} are plain Python, so the page needs their "
            "source. --hide-source is for compiled rules."
        )
    runtime = get_runtime(pyodide)
    try:
        contents, sources = _make(model, runtime, hide_source)
    except StaysBehindError as error:
        if hide_source or model.env.RULES_RUN_ON_THE_HOST:
            raise
        contents, sources = _make(model, runtime, hide_source=True)
        consequence = "So the page has the rules without the game's own picture and names of moves."
        warnings.warn(f"{error}\n{consequence}", Notice, stacklevel=2)
    with contextlib.nullcontext(out) if is_a_page else files.staged(out, force) as folder:
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with files.atomic_write(folder / name) as file:
                file.write(content)
    if disclosure := sources.disclosure():
        warnings.warn(disclosure, Notice, stacklevel=2)


def _make(model: Model, runtime: Runtime, hide_source: bool) -> tuple[dict[str, bytes], Sources]:
    """The files by their paths in the folder, once they have passed the check."""
    sources = Sources()
    if hide_source:
        model = model._replace(env=without_drawing_code(model.env))
    else:
        sources.add_game(model.blueprint.game.rpartition(".")[0])
    searcher = _small_searcher(model)
    first, games = searcher.referee.start, check.random_games(searcher.referee)
    pictures.view_of([first])  # what a picture learns is sent as it is, and not compiled
    picture = pictures.known.get(jax.tree.structure(first.env))
    with recording(snapshot.is_a_network, sources.modules()) as recorded:
        if picture:  # it may need its referee only for some rare move
            picture[1].play([first], [int(first.legal.argmax())])
        expected = Server(searcher).tour(games)
        if isinstance(first.env, Bare):
            read_arrays(first.env)
    (script, data), programs = _compiled(recorded)
    sources.installed |= {
        _place(start.SNAPSHOT): snapshot.dumps(Snapshot(searcher, picture, programs)),
        _place(start.OPTIONAL_IMPORTS): json.dumps(sorted(sources.optional)).encode(),
    }
    static = {f"pyodide/{_RENAMED.get(name, name)}": file for name, file in runtime.items()}
    static |= {path.name: path.read_bytes() for path in _static_files()}
    static |= {"search.js": script.encode(), "search.bin": data}
    static["installed.zip"] = zipped(sources.installed)
    check.compare(static, sources, games, expected)
    static["rules.zip"] = zipped(sources.own)
    index = static.pop("index.html").replace("Loading…".encode(), _LOADING.encode())
    top = {"index.html": index, "game.js": (_HERE / "game.js").read_bytes()}
    return {f"static/{name}": file for name, file in static.items()} | top, sources


def _static_files() -> list[Path]:
    """Of two with one name, the later counts."""
    return [*STATIC.iterdir(), *(_HERE / "static").iterdir()]


def _small_searcher(model: Model) -> SmallSearcher:
    if isinstance(model.agent, StructuredNetwork):  # more simulations are worth more
        model = model._replace(agent=model.agent.without_averaging())
    nodes = _TREE_BYTES // node_bytes(model.env, _MOST_NODES)
    return SmallSearcher(model, min(max(nodes, _FEWEST_NODES), _MOST_NODES))


def _compiled(recorded: Sequence[Recorded]) -> tuple[Module, Compiled]:
    by_key = {(name_of(r.function), tuple(x.shape for x in r.arguments)): r for r in recorded}
    callbacks: list[Callback] = []
    functions = {f"p{n}": (each.flat, each.arguments) for n, each in enumerate(by_key.values())}
    module = compile_functions(functions, callbacks)
    results = {key: each.results for key, each in by_key.items()}
    return module, Compiled(results, [(each.function, each.arguments) for each in callbacks])


def _place(file: Path) -> str:
    """In the page, of a file in paxzero's own folder."""
    return "/".join(file.parts[-4:])
