"""Measures everything in docs/performance.md, and prints it as Markdown. Run it on an otherwise idle machine.

python -m benchmarks [PART ...]
"""

import sys

from playwright.sync_api import sync_playwright

from backprop_lab.site.build import build
from benchmarks import checker, desktop, feel, startup, training, why
from benchmarks.works import table
from tests.browser import chromium
from tests.browser.helpers import serving


def in_browser(measure):
    def part():
        with (
            serving(build()) as server,
            sync_playwright() as playwright,
            chromium.launch(playwright) as browser,
        ):
            return measure(browser, server.url)

    return part


PARTS = {
    "training": in_browser(training.measure),
    "startup": lambda: startup.table(*startup.measure()),
    "slow-connection": lambda: "\n\n".join(
        f"At {mbit} Mbit/s:\n\n{startup.table(*startup.measure(runs, mbit))}"
        for runs, mbit in ((3, 50), (1, 5))
    ),
    "feel": in_browser(feel.on_xor),
    "page-features": in_browser(feel.features),
    "why": in_browser(lambda browser, url: table(("what", "measured", "target"), why.measure(browser, url))),
    "desktop": desktop.training,
    "loops": desktop.loops,
    "engines": desktop.engines,
    "any-shape": desktop.any_shape,
    "desktop-features": desktop.features,
    "checker": checker.report,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}\n", flush=True)
        print(PARTS[name]() or "", flush=True)
