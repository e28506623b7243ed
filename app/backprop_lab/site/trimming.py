"""Chooses the library modules that the page can reach, by following import statements from our own code."""

from collections.abc import Iterable, Iterator, Mapping

Graph = Mapping[str, Mapping[str, bool]]  # module -> import -> whether loading the module is enough to run it

# Imported from C or JavaScript, or by a computed name, where no import statement shows it.
UNSEEN = (
    "_pyodide.*", "pyodide", "pyodide.code", "pyodide.ffi.*", "pyodide.webloop", "pyodide._package_loader",
    "_sysconfigdata__emscripten_wasm32-emscripten", "site", "traceback", "warnings",
    "_pylong", "_strptime", "copyreg", "importlib.resources.*", "importlib.readers",
    "encodings.ascii", "encodings.cp437", "encodings.cp1252", "encodings.latin_1", "encodings.unicode_escape",
    "encodings.utf_8", "encodings.utf_8_sig", "encodings.utf_16", "encodings.utf_16_be", "encodings.utf_16_le",
    "asyncio", "base64", "html", "inspect", "io", "json", "pathlib",  # PyScript's own Python
    "numpy._core._dtype", "numpy._core._exceptions", "numpy._core._internal", "numpy._core._methods",
)  # fmt: skip

# Imported by libraries only inside functions that a page has no use for: help, debugging, self-tests,
# command lines, networking and processes. Our own code still gets one by importing it.
LEFT_OUT = (
    "_pyio", "_pyrepl", "argparse", "asyncio.windows_events", "concurrent.futures.interpreter",
    "concurrent.futures.process", "contourpy.util", "doctest", "email", "ftplib", "getopt", "http",
    "importlib.metadata", "multiprocessing", "numpy._core._multiarray_tests", "numpy.core",
    "numpy.ctypeslib", "numpy.fft", "numpy.matlib", "numpy.polynomial", "numpy.random", "numpy.testing",
    "optparse", "pdb", "plistlib", "pydoc", "pyodide.console", "pyodide.http", "rlcompleter", "statistics",
    "tarfile", "unittest", "urllib.request", "webbrowser", "xml",
)  # fmt: skip


def reachable(roots: Iterable[str], graph: Graph) -> set[str]:
    """The modules of `graph` that importing `roots` may load, now or later from inside a function."""
    found: set[str] = set()
    waiting = [*roots, *_expanded(UNSEEN, graph)]
    while waiting:
        for module in _with_parents(waiting.pop()):
            if module in graph and module not in found:
                found.add(module)
                waiting += [name for name, certain in graph[module].items() if certain or not _left_out(name)]
    return found


def _with_parents(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]


def _left_out(name: str) -> bool:
    return any(module in LEFT_OUT for module in _with_parents(name))


def _expanded(patterns: Iterable[str], graph: Graph) -> Iterator[str]:
    for pattern in patterns:
        yield pattern
        if pattern.endswith(".*"):
            yield from (module for module in graph if module.startswith(pattern[:-1]))
