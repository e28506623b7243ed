"""How quickly the page answers: a Step, a long run's Back and memory, and each feature on small and large input."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.works import WORKS, as_file, duration, page_with, seconds, settle, table
from tests.browser.helpers import in_page_python

# From a press to the end of the frame that shows its result.
PRESS = """async (selector) => {
    const frame = () => new Promise(requestAnimationFrame);
    const painted = () => new Promise((done) => {
        const channel = new MessageChannel();
        channel.port1.onmessage = done;
        channel.port2.postMessage(0);
    });
    await new Promise((wake) => setTimeout(wake, 60));
    await frame();
    const began = performance.now();
    document.querySelector(selector).click();
    while (document.documentElement.hasAttribute("data-waiting")) await frame();
    await painted();
    return (performance.now() - began) / 1000;
}"""
MEMORY = "import gc, pyodide_js, sys; gc.collect(); [pyodide_js._module.HEAPU8.length / 2**20, len(gc.get_objects())]"
STEP, BACK = "#controls-step-1", "#controls-step--1"


def pressed(page, selector, times=1):
    return statistics.median(page.evaluate(PRESS, selector) for _ in range(times))


def run_for(page, steps):
    page.get_by_label("Speed").select_option(label="Fastest")
    page.get_by_label("Steps to run").fill(str(steps))
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).wait_for(timeout=600_000)
    settle(page)


def on_xor(browser, url):
    firsts = []
    for _ in range(5):
        with page_with(browser, url) as page:
            firsts.append(pressed(page, STEP))
    rows = [("the first Step, median of five loads", duration(statistics.median(firsts)), "16 ms")]
    with page_with(browser, url) as page:
        for which in ("first", "next"):
            rows.append((f"a Step, median of the {which} 40", duration(pressed(page, STEP, 40)), "16 ms"))
        for steps, name in ((5 * 10**7, "5 × 10⁷"), (5 * 10**7, "10⁸")):
            run_for(page, steps)
            heap, objects = in_page_python(page, MEMORY)
            rows.append((f"Python's heap after {name} steps", f"{heap:.0f} MB, {objects:,} objects", "flat"))
        rows.append(("the first Back after 10⁸ steps", duration(pressed(page, BACK)), ""))
    with page_with(browser, url) as page:
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        rows.append(("a Step on a 4× slower processor", duration(pressed(page, STEP, 20)), ""))
    return table(("on the XOR page", "measured", "target"), rows)


def csv_bytes(rows, columns):
    values = np.random.default_rng(0).integers(0, 1000, (rows, columns)) / 10
    lines = [",".join([*map(str, row), "abc"[int(row[0]) % 3]]) for row in values.tolist()]
    return "\n".join([",".join([*(f"c{n}" for n in range(columns)), "kind"]), *lines]).encode()


def _features(browser, url, experiment):
    taken = {}
    with page_with(browser, url) as page, tempfile.TemporaryDirectory() as folder:
        file, table_file = Path(folder, "work.json"), Path(folder, "data.csv")
        file.write_bytes(as_file(experiment)["buffer"])
        table_file.write_bytes(csv_bytes(*experiment.x.shape))

        def opening():
            page.get_by_label("Open experiment").set_input_files(file)
            page.get_by_text("Opened work.json").wait_for(timeout=120_000)
            settle(page)

        def saving():
            with page.expect_download():
                page.get_by_role("button", name="Save", exact=True).click()

        def importing():
            page.get_by_label("Open a CSV file").set_input_files(table_file)
            page.get_by_role("button", name="Use this data").click(timeout=120_000)
            page.get_by_text("the network is now").wait_for(timeout=120_000)
            settle(page)

        taken["open a file"] = seconds(opening)
        taken["Step"] = pressed(page, STEP, 3)
        taken["Back"] = pressed(page, BACK)
        taken["trace a gradient"] = pressed(page, "td[data-q^=dW]:not([data-q*=_k])")
        taken["Describe"] = pressed(page, "#status-describe")
        taken["save a file"] = seconds(saving)
        taken["Share"] = pressed(page, "#menu-open_dialog-share")
        page.keyboard.press("Escape")
        for name, label in {"check": "Check my work", "why": "Why?", "network": "Network and data"}.items():
            taken[f"open “{label}”"] = pressed(page, f"#tab-{name}")
        taken["read and use a CSV file of that size"] = seconds(importing)
        heap = in_page_python(page, MEMORY)[0]
    return {name: duration(value) for name, value in taken.items()} | {
        "Python's heap afterwards": f"{heap:.0f} MB"
    }


def features(browser, url):
    names = {"XOR": 0, "2-8-8-1, 500 rows": 1, "at the limits": -1}
    columns = [_features(browser, url, list(WORKS.values())[place][0]()) for place in names.values()]
    return table(
        ("on the page", *names), [(name, *(column[name] for column in columns)) for name in columns[0]]
    )
