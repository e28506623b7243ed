"""Bytecode for the browser's Python, which starts twice as fast when it has nothing to compile."""

import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from backprop_lab.site import tools
from backprop_lab.site.archives import unzipped, zipped
from backprop_lab.site.cache import Files, cached, fingerprint, read_files, report
from backprop_lab.site.downloads import PYODIDE, PYSCRIPT, PYTHON_VERSION, WHEELS, fetch

HERE = Path(__file__).parent
PACKAGE = HERE.parent
DESKTOP_ONLY = ("site/", "figures/", "commands/", "cli.py", "__main__.py", "web/")
NEVER_RUN = re.compile(r"(^|/)(tests|f2py|_examples|_pyinstaller|[^/]*\.dist-info)/")
ONLY_HELP = re.compile(r"numpy/_core/_add_newdocs")  # they attach docstrings, so they are shipped empty


@dataclass(frozen=True)
class Compiled:
    """A zip in the cache, as compiler.py wrote it."""

    path: Path

    def files(self) -> Files:
        return {
            path: data for path, data in unzipped(self.path.read_bytes()).items() if path != "imports.json"
        }

    def imports(self) -> dict[str, dict[str, bool]]:
        """For each module, what it imports, and whether it does so as soon as it is loaded."""
        with zipfile.ZipFile(self.path) as archive:
            graph: dict[str, dict[str, bool]] = json.loads(archive.read("imports.json"))
        return graph


def standard_library() -> Compiled:
    """The whole of Pyodide's standard library."""
    source = fetch(PYODIDE) / "python_stdlib.zip"
    return _compiled("standard library", {}, lambda: unzipped(source.read_bytes()), source)


def wheels() -> Compiled:
    """Every module of numpy and the other wheels, with their extension modules."""
    folders = [fetch(pin) for pin in WHEELS]

    def sources() -> Files:
        return {
            path: b"" if ONLY_HELP.search(path) else content
            for folder in folders
            for path, content in read_files(folder).items()
            if path.endswith((".py", ".so")) and not NEVER_RUN.search(path)
        }

    inputs = {folder.name: b"" for folder in folders} | {rule.pattern: b"" for rule in (NEVER_RUN, ONLY_HELP)}
    return _compiled("packages", inputs, sources, standard_library().path)


def pyscript_caches() -> Files:
    """PyScript writes out its own Python and imports it. With these beside that, it compiles nothing."""
    folder, tag = fetch(PYSCRIPT) / "src/stdlib/pyscript", f"cpython-{PYTHON_VERSION.replace('.', '')}"
    sources = {f"pyscript/{path}": content for path, content in read_files(folder).items()}
    compiled = _compiled("PyScript modules", sources, lambda: sources, standard_library().path)
    return {
        f"pyscript/__pycache__/{Path(path).stem}.{tag}.pyc": code for path, code in compiled.files().items()
    }


def application() -> Compiled:
    """The part of this package that runs in the page, with its data files."""
    sources = {
        f"{PACKAGE.name}/{path}": content
        for path, content in read_files(PACKAGE).items()
        if not path.startswith(DESKTOP_ONLY)
    }
    return _compiled("application", sources, lambda: sources, standard_library().path)


def _compiled(what: str, inputs: Files, sources: Callable[[], Files], stdlib: Path) -> Compiled:
    def fill(folder: Path) -> None:
        report(f"Compiling the {what} for the browser...")
        (folder / "source.zip").write_bytes(zipped(sources()))
        command = [tools.node(), str(HERE / "compiler.mjs"), str(fetch(PYODIDE)), str(stdlib)]
        tools.run(command, f"Could not compile the {what}", folder)
        (folder / "source.zip").unlink()

    compiler = {name: (HERE / name).read_bytes() for name in ("compiler.py", "compiler.mjs")}
    key = fingerprint(inputs | compiler | {PYODIDE.sha256: b""})
    return Compiled(cached(f"{what.replace(' ', '-')}-{key}", fill) / "compiled.zip")
