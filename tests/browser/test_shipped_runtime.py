"""The desktop's tests again, inside the trimmed Python that visitors get."""

import base64
import gzip
import importlib.util
from pathlib import Path

import pytest

from backprop_lab.site import bytecode
from backprop_lab.site.archives import unzipped, zipped
from backprop_lab.site.cache import read_files
from tests.browser.helpers import in_page_python

ROOT = Path(__file__).parents[2]
FOLDERS = [name for name in ("model", "kernel", "lessons", "views") if (ROOT / "tests" / name).is_dir()]
PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py")


def installed_source(name):
    origin = Path(importlib.util.find_spec(name).origin)
    if origin.name != "__init__.py":
        return {origin.name: origin.read_bytes()}
    files = read_files(origin.parent)
    unused = ("lexers/", "styles/")  # of Pygments, which pytest imports but uses only for colour
    return {
        f"{name}/{path}": content
        for path, content in files.items()
        if not path.startswith(unused)
        or path.endswith(("__init__.py", "_mapping.py", "python.py", "diff.py"))
    }


@pytest.fixture(scope="module")
def lent(site):
    """What pytest and numpy.testing need, and the site does not ship."""
    shipped = {
        path for name in site if name.endswith(".gzip") for path in unzipped(gzip.decompress(site[name]))
    }
    files = bytecode.standard_library().files()
    files |= {
        path: data for path, data in bytecode.wheels().files().items() if path.startswith("numpy/testing/")
    }
    for name in PYTEST:
        files |= installed_source(name)
    return {f"lent/{path}": content for path, content in files.items() if path not in shipped}


@pytest.fixture
def run_in_page(open_page, lent):
    def run(target, extra_files=None):
        project = {f"tests/{path}": content for path, content in read_files(ROOT / "tests").items()}
        del project["tests/conftest.py"]  # it builds the site
        project |= {"pyproject.toml": (ROOT / "pyproject.toml").read_bytes(), **(extra_files or {})}
        archive = zipped(lent | {f"project/{path}": content for path, content in project.items()})
        page = open_page()
        page.evaluate("archive => { window.archive = archive }", base64.b64encode(archive).decode())
        return in_page_python(
            page,
            f"""
            import base64, io, js, zipfile
            zipfile.ZipFile(io.BytesIO(base64.b64decode(js.archive))).extractall("/")
            exec(open("/project/tests/browser/in_runtime.py").read(), runner := {{"__name__": "runner"}})
            runner["run"]({target!r})
            """,
        )

    return run


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_desktops_tests_pass_in_the_shipped_runtime(run_in_page, folder):
    result = run_in_page(f"tests/{folder}")
    assert not result["problems"], "\n\n".join(result["problems"])
    assert result["status"] == 0
    assert result["passed"] > 0


BORROWING = b"""
import unittest
import numpy as np
import pytest

def as_product(code):
    exec(code, {"__name__": "backprop_lab.example"})

def test_a_test_may_borrow():
    np.testing.assert_allclose([1.0], [1.0])

def test_the_product_has_what_is_shipped():
    as_product("import json")

@pytest.mark.parametrize("code", [
    "import unittest",
    "from numpy import testing",
    "import importlib; importlib.import_module('unittest')",
    "import numpy; numpy.random",
])
def test_borrows(code):
    as_product(code)
"""


def test_a_module_lent_to_pytest_is_still_missing_for_the_product(run_in_page):
    result = run_in_page("tests/test_borrowing.py", {"tests/test_borrowing.py": BORROWING})
    assert result["passed"] == 2
    assert ["ModuleNotFoundError" in problem for problem in result["problems"]] == [True] * 4


def test_every_shipped_module_imports_and_the_lazy_paths_of_the_libraries_work(open_page):
    modules = sorted(bytecode.application().imports())
    results = in_page_python(
        open_page(),
        f"""
        import contourpy, importlib, importlib.resources, traceback, warnings
        import numpy as np
        from charset_normalizer import from_bytes

        for name in {modules}:
            importlib.import_module(name)
        try:
            np.ones(2) @ np.ones(3)
        except ValueError:
            trace = traceback.format_exc()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            np.mean([])
        codecs = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
        text = "größe,qualité\\n1,2\\n3,4\\n"
        numbers = np.array([3.0, 1.0, 2.0, 2.0])
        {{
            "traceback": trace.splitlines()[-1].partition(":")[0],
            "warning": warnings.formatwarning(caught[0].message, RuntimeWarning, "f", 1).strip(". \\n"),
            "decoded": [
                str(from_bytes(text.encode(codec), cp_isolation=codecs).best()) == text
                for codec in ("utf-8-sig", "utf-16", "cp1252")
            ],
            "printed": [repr(numbers), str(numbers.dtype), repr(np.float64(0.5))],
            "svd": np.linalg.svd(np.diag([2.0, 3.0]))[1],
            "eigh": np.linalg.eigh(np.diag([3.0, 2.0]))[0],
            "statistics": [np.median(numbers), np.quantile(numbers, 0.25), np.unique(numbers)],
            "histogram": np.histogram(numbers, 2)[0],
            "contour": sorted(contourpy.contour_generator(z=[[0, 1], [0, 1]]).lines(0.5)[0].tolist()),
            "data": importlib.resources.files("backprop_lab").joinpath("__init__.pyc").read_bytes() != b"",
        }}
        """,
    )
    assert results == {
        "traceback": "ValueError",
        "warning": "f:1: RuntimeWarning: Mean of empty slice",
        "decoded": [True, True, True],
        "printed": ["array([3., 1., 2., 2.])", "float64", "np.float64(0.5)"],
        "svd": [3, 2],
        "eigh": [2, 3],
        "statistics": [2, 1.75, [1, 2, 3]],
        "histogram": [1, 3],
        "contour": [[0.5, 0], [0.5, 1]],
        "data": True,
    }


def test_pyscript_starts_from_the_shipped_bytecode(open_page):
    """The source that it writes out is minified, and so has far fewer lines than the one that was compiled."""
    code = "import pyscript; c = pyscript.fetch.__code__; [c.co_firstlineno, len(open(c.co_filename).readlines())]"
    first_line, lines = in_page_python(open_page(), code)
    assert first_line > lines
