"""The third-party half of a site: Pyodide, PyScript, morphdom and the trimmed Python libraries."""

import json
from pathlib import Path

from backprop_lab.site import bytecode
from backprop_lab.site.archives import packed
from backprop_lab.site.cache import Files, cached, fingerprint, read_files, write_files
from backprop_lab.site.compiler import module_name
from backprop_lab.site.downloads import MORPHDOM, PYODIDE, PYSCRIPT, fetch
from backprop_lab.site.trimming import reachable

HERE = Path(__file__).parent
# PyScript loads these plugins whatever its configuration says. They are small, and idle on this page.
PYSCRIPT_PLUGINS = ("deprecations-manager", "donkey", "error", "py-editor", "py-game", "py-terminal")
PYSCRIPT_FILES = ("core.js", "core-*.js", *(f"{plugin}-*.js" for plugin in PYSCRIPT_PLUGINS))


def runtime_files(application: bytecode.Compiled) -> Files:
    pyodide, pyscript = fetch(PYODIDE), fetch(PYSCRIPT) / "dist"
    scripts = {
        # Not every host knows that .mjs is JavaScript, and a browser refuses a module of any other type.
        "pyodide.js": pyodide / "pyodide.mjs",
        "pyodide.asm.js": pyodide / "pyodide.asm.mjs",
        "morphdom.js": fetch(MORPHDOM) / "dist/morphdom-umd.min.js",
        "interpreter.js": HERE / "interpreter.js",
        **{path.name: path for pattern in PYSCRIPT_FILES for path in pyscript.glob(pattern)},
    }
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    return {
        **{name: _without_source_map(path.read_bytes()) for name, path in scripts.items()},
        "pyodide.asm.wasm": (pyodide / "pyodide.asm.wasm").read_bytes(),
        "pyodide-lock.json": json.dumps({"info": lock["info"], "packages": {}}).encode(),
        "pyscript.zip.gzip": packed(bytecode.pyscript_caches()),
        **_libraries(application),
    }


def _without_source_map(script: bytes) -> bytes:
    return script.partition(b"\n//# sourceMappingURL=")[0]


def _libraries(application: bytecode.Compiled) -> Files:
    libraries = {"python_stdlib.zip": bytecode.standard_library(), "packages.zip": bytecode.wheels()}
    graph = {module: names for library in libraries.values() for module, names in library.imports().items()}
    modules = reachable({name for names in application.imports().values() for name in names}, graph)

    def fill(folder: Path) -> None:
        for name, library in libraries.items():
            kept = {
                path: content for path, content in library.files().items() if module_name(path) in modules
            }
            write_files(folder, {f"{name}.gzip": packed(kept)})

    inputs = {library.path.parent.name: b"" for library in libraries.values()}
    inputs["modules"] = " ".join(sorted(modules)).encode()
    inputs |= {name: (HERE / name).read_bytes() for name in ("runtime.py", "archives.py")}
    return read_files(cached(f"trimmed-{fingerprint(inputs)}", fill))
