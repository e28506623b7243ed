"""The markup in the page's <head> that starts Python."""

import json
from html import escape

from backprop_lab.site.cache import Files
from backprop_lab.site.downloads import PYTHON_VERSION

# PyScript needs 'unsafe-eval', which also allows WebAssembly.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; img-src 'self' blob: data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)
LIBRARY = f"/lib/python{PYTHON_VERSION}"
# Imports make no garbage, so nothing is collected while they run, or searched for among their objects later.
# PyScript would only log an exception; reported as the page's own, it reaches boot.js too.
ENTRY = f"""\
import gc, js, sys, traceback
gc.disable()
sys.path.append("{LIBRARY}/application.zip")
try:
    from backprop_lab.page import main
    main.start()
    gc.freeze()
    gc.enable()
except Exception:
    js.reportError(js.Error.new(traceback.format_exc()))
"""


def loader(files: Files, assets: str, runtime: str, release: str) -> str:
    config = {
        "interpreter": f"./{runtime}/interpreter.js",
        "plugins": ["!error"],  # boot.js reports failures
        "files": {
            f"./{runtime}/packages.zip": f"{LIBRARY}/site-packages/*",
            f"./{runtime}/pyscript.zip": "./*",
            f"./{assets}/application.zip": f"{LIBRARY}/application.zip",
        },
    }
    downloads = {
        path: len(data) for path, data in files.items() if path.endswith((".wasm", ".gzip", "-lock.json"))
    }
    modules = [
        path for path in files if path.startswith(runtime) and path.endswith(".js") and "morphdom" not in path
    ]
    return "\n".join(
        [
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
            f'<meta name="backprop-lab-release" content="{release}">',
            f'<script src="{assets}/boot.js" data-downloads="{escape(json.dumps(downloads))}"></script>',
            *(f'<link rel="modulepreload" href="{path}">' for path in modules),
            f'<script defer src="{runtime}/morphdom.js"></script>',
            f'<script type="module" src="{runtime}/core.js"></script>',
            f'<script type="py" config="{escape(json.dumps(config))}">\n{ENTRY}</script>',
        ]
    )
