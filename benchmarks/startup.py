"""Cold start-up of the page, against a stock PyScript page that only imports numpy.

Each load is in a new browser with an empty profile, and the two pages take turns.
"""

import io
import json
import statistics
import zipfile
from dataclasses import astuple, dataclass

from playwright.sync_api import sync_playwright

from backprop_lab.site.build import build
from backprop_lab.site.cache import Files, read_files
from backprop_lab.site.downloads import NUMPY, PYODIDE, PYSCRIPT, fetch
from backprop_lab.site.loader import LIBRARY
from tests.browser import chromium
from tests.browser.helpers import LAPTOP, serving, wait_until_ready

STOCK_CONFIG = {"interpreter": "./pyodide.mjs", "files": {"./numpy.whl": f"{LIBRARY}/site-packages/*"}}
STOCK_PAGE = f"""<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><p>Stock PyScript</p>
<script type="module" src="core.js"></script>
<script type="py" config='{json.dumps(STOCK_CONFIG)}'>
import js, numpy
js.document.documentElement.setAttribute("data-ready", "")
</script>"""

WATCH = """
new MutationObserver(() => (window.liveAt ??= performance.now()))
    .observe(document, { subtree: true, attributeFilter: ["data-ready"] });
window.shift = 0;
new PerformanceObserver((list) => list.getEntries().forEach((entry) => (window.shift += entry.value)))
    .observe({ type: "layout-shift", buffered: true });
"""
READ = """() => [
    performance.getEntriesByName("first-contentful-paint")[0].startTime,
    liveAt,
    performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0) / 1e6,
    shift,
]"""


@dataclass(frozen=True)
class Load:
    first_paint_ms: float
    live_ms: float
    megabytes: float
    layout_shift: float


def stock_site() -> Files:
    """The same pinned releases, untouched."""
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in read_files(fetch(NUMPY)).items():
            archive.writestr(path, content)
    ours = {"numpy.whl": wheel.getvalue(), "index.html": STOCK_PAGE.encode()}
    return read_files(fetch(PYSCRIPT) / "dist") | read_files(fetch(PYODIDE)) | ours


def load(playwright, url: str, mbit: float | None) -> Load:
    with chromium.launch(playwright) as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.add_init_script(WATCH)
        if mbit:
            rate = mbit * 1e6 / 8
            line = {"offline": False, "latency": 20, "downloadThroughput": rate, "uploadThroughput": rate}
            devtools = page.context.new_cdp_session(page)
            devtools.send("Network.enable")
            devtools.send("Network.emulateNetworkConditions", line)
        page.wait_for_timeout(1000)  # the browser's own start-up is not the page's
        page.goto(url, wait_until="commit")
        wait_until_ready(page).wait_for_timeout(300)  # a layout shift comes with the next frames
        return Load(*page.evaluate(READ))


def measure(runs: int = 11, mbit: float | None = None) -> tuple[Load, Load]:
    """The medians for this page and for the stock one."""
    with serving(build()) as ours, serving(stock_site()) as stock, sync_playwright() as playwright:
        rounds = [[load(playwright, server.url, mbit) for server in (ours, stock)] for _ in range(runs + 1)]
    # The first round is left out: in it the servers are still compressing their files.
    return tuple(median(loads) for loads in zip(*rounds[1:], strict=True))


def median(loads: tuple[Load, ...]) -> Load:
    return Load(*map(statistics.median, zip(*map(astuple, loads), strict=True)))


def table(ours: Load, stock: Load) -> str:
    return f"""\
| | this page | stock page | of stock's live time | target |
|---|---|---|---|---|
| first paint | {ours.first_paint_ms:.0f} ms | | {ours.first_paint_ms / stock.live_ms:.2f}× | 0.10× |
| live | {ours.live_ms:.0f} ms | {stock.live_ms:.0f} ms | {ours.live_ms / stock.live_ms:.2f}× | 0.55× |
| over the wire | {ours.megabytes:.2f} MB | {stock.megabytes:.2f} MB | | 7.5 MB |
| layout shift | {ours.layout_shift:.4f} | | | 0 |"""
