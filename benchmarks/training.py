"""Epochs a second through the page's own Run at "Fastest", against ConvNetJS in the same tab."""

import statistics
from pathlib import Path

from backprop_lab.site.downloads import CONVNETJS, fetch
from benchmarks.works import WORKS, page_with, settle, table

SECONDS = 2
ROUNDS = 3

# Presses Run, waits, and presses Pause as a user would: from a timer, which a busy page delays.
RUN = """async (seconds) => {
    const button = document.getElementById("controls-run_or_pause");
    const step = () => Number(document.querySelector("[data-q=step]").textContent);
    const frame = () => new Promise(requestAnimationFrame);
    const first = step(), began = performance.now();
    let drawn = 0, shown = first, running = true, longest = 0;
    button.click();
    (async () => {
        for (let last = performance.now(); running; last = performance.now()) {
            await frame();
            longest = Math.max(longest, performance.now() - last);
            if (step() !== shown) [shown, drawn] = [step(), drawn + 1];
        }
    })();
    const due = performance.now() + seconds * 1000;
    await new Promise((wake) => setTimeout(wake, seconds * 1000));
    const took = (performance.now() - began) / 1000;
    button.click();
    await frame();
    running = false;
    const pause = performance.now() - due;
    while (document.documentElement.hasAttribute("data-waiting")) await frame();
    return { steps: (step() - first) / took, fps: drawn / took, pause, longest };
}"""


def peer_rate(page, experiment):
    net, rows = experiment.network, experiment.training_rows[:5000]
    settings = {
        "sizes": net.sizes,
        "activation": net.hidden_activation,
        "output": net.output,
        "optimiser": experiment.optimiser,
        "rate": experiment.learning_rate,
        "batch": experiment.batch_length,
        "inputs": experiment.x[rows].tolist(),
        "targets": experiment.data.targets[rows].tolist(),
        "seconds": SECONDS / 2,
    }
    rate = page.evaluate(
        Path(__file__).with_name("peer.js").read_text(encoding="utf-8").partition("\n")[2], settings
    )
    return rate * len(rows) / len(experiment.training_rows)


def measure_one(browser, url, experiment):
    with page_with(browser, url, experiment) as page:
        page.evaluate(
            (fetch(CONVNETJS) / "build" / "convnet.js").read_text(encoding="utf-8")
            + ";window.convnetjs = convnetjs;null"
        )
        page.get_by_label("Speed").select_option(label="Fastest")
        page.get_by_label("Steps to run").fill("200000000")
        page.keyboard.press("Tab")
        rounds = []
        for _ in range(ROUNDS):
            ours = page.evaluate(RUN, SECONDS * (3 if len(experiment.data) > 10_000 else 1))
            settle(page)
            rounds.append({**ours, "peer": peer_rate(page, experiment)})
    found = {key: statistics.median(one[key] for one in rounds) for key in rounds[0]}
    return found | {
        "epochs": found["steps"] / experiment.steps_per_epoch,
        "pause": max(one["pause"] for one in rounds),
    }


def figure(rate):
    return f"{float(f'{rate:.3g}'):,.0f}" if rate >= 100 else f"{rate:.3g}"


def measure(browser, url, names=WORKS):
    rows = []
    for name in names:
        make, target = WORKS[name]
        found = measure_one(browser, url, make())
        rates = (
            figure(found["epochs"]),
            figure(found["peer"]),
            f"{found['epochs'] / found['peer']:.1f}×",
            f"{target}×",
        )
        rows.append(
            (name, *rates, f"{found['fps']:.0f}", f"{found['pause']:.0f} ms", f"{found['longest']:.0f} ms")
        )
    head = "work", "page", "ConvNetJS", "ratio", "target", "drawings a second", "Pause", "longest frame"
    return table(head, rows)
