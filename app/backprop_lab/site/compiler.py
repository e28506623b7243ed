"""Compiles source and lists its imports. Runs inside Pyodide, so that the bytecode is for its Python."""

import ast
import importlib.util
import json
import marshal
import zipfile
from collections.abc import Iterator

UNCHECKED_HASH = (1).to_bytes(4, "little")  # the kind of .pyc that needs no source beside it


def module_name(path: str) -> str:
    """`numpy.linalg` for `numpy/linalg/__init__.pyc`."""
    return path.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def imports(node: ast.AST, package: str, certain: bool = True) -> Iterator[tuple[str, bool]]:
    """Each name that may be an imported module, and whether merely loading this file imports it."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, certain) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from ((f"{base}.{alias.name}", certain) for alias in node.names)
    elif not isinstance(node, ast.expr):
        certain = certain and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.If)
        for child in ast.iter_child_nodes(node):
            yield from imports(child, package, certain)


def compile_archive(source: str, target: str) -> None:
    """Copy a zip with each .py as a .pyc, adding `imports.json`: {module: {import: whether certain}}."""
    graph = {}
    with zipfile.ZipFile(source) as sources, zipfile.ZipFile(target, "w") as compiled:
        for path in sources.namelist():
            content = sources.read(path)
            if path.endswith(".py"):
                tree = ast.parse(content, path)
                package = path.rpartition("/")[0].replace("/", ".")
                graph[module_name(path)] = dict(sorted(imports(tree, package)))
                code = compile(tree, path, "exec", dont_inherit=True, optimize=2)  # without docstrings
                header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(content)
                path, content = path + "c", header + marshal.dumps(code)
            elif path.endswith(".so"):
                graph[module_name(path)] = {}
            compiled.writestr(path, content)
        compiled.writestr("imports.json", json.dumps(graph))
