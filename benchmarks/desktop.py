"""The command and the Python API, against a plain numpy loop such as a programmer would write."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import backprop_lab
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.engine import NumpyEngine
from backprop_lab.model.formats.experiment_file import experiment_content
from backprop_lab.model.jobs import finish
from backprop_lab.model.run import Run
from benchmarks.feel import csv_bytes
from benchmarks.training import figure
from benchmarks.works import LARGEST, WORKS, as_file, duration, seconds, table, work

HIDDEN = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
    "tanh": (np.tanh, lambda a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
}


def plain_loop(experiment):
    """Gradient descent on a linear output, whatever the experiment asks for, and with no record of the loss."""
    np.empty(2**21)  # the same favour from glibc that the product asks for
    net, size, per_epoch = experiment.network, experiment.batch_length, experiment.steps_per_epoch
    f, slope = HIDDEN[net.hidden_activation]
    layers = [(W.T.copy(), b[:, 0].copy()) for W, b in net.layers(experiment.start).values()]
    x, y = experiment.x[experiment.training_rows], experiment.data.targets[experiment.training_rows]

    def train(steps):
        for step in range(steps):
            first = step % per_epoch * size
            a = [x[first : first + size]]
            for W, b in layers[:-1]:
                a.append(f(a[-1] @ W + b))
            delta = (a[-1] @ layers[-1][0] + layers[-1][1] - y[first : first + size]) * (2e-3 / size)
            for n, (W, b) in reversed(list(enumerate(layers))):
                earlier = (delta @ W.T) * slope(a[n]) if n else None
                W -= a[n].T @ delta
                b -= delta.sum(axis=0)
                delta = earlier

    return train


def rate(train, budget=0.7):
    """Steps a second, from a call that is long enough to time, and how many steps that call made."""
    steps = 1
    while (taken := seconds(lambda: train(steps))) < budget:  # noqa: B023
        steps *= 2 if taken > budget / 8 else 8
    return steps / taken, steps


# The child reports its own peak, because the system's count starts from its parent's.
WITH_PEAK = """
import re, sys
from backprop_lab.cli import main
status = main()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
sys.exit(status)
"""


def command(*arguments, folder):
    """The time and, on Linux, the peak memory of a command, which may have at most 2 GB."""
    line, found = ["prlimit", "--data=2000000000", sys.executable, "-c", WITH_PEAK, *map(str, arguments)], []
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    taken = seconds(lambda: found.append(subprocess.run(line, cwd=folder, check=True, **streams)))
    return taken, int(found[0].stderr.split()[-1]) / 1024


def training():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (make, _) in WORKS.items():
            experiment = make()
            lab = backprop_lab.load(experiment_content(experiment))
            assert lab.step().steps
            (api, steps), (plain, _) = (
                rate(lambda steps, lab=lab: lab.step(steps).steps),
                rate(plain_loop(experiment)),
            )
            Path(folder, "work.json").write_bytes(as_file(experiment)["buffer"])
            whole = 4 * steps / command("run", "work.json", "--steps", 4 * steps, folder=folder)[0]
            rates = (figure(value / experiment.steps_per_epoch) for value in (api, whole, plain))
            rows.append((name, *rates, f"{api / plain:.1f}×"))
    lab = backprop_lab.load()
    plain = rate(plain_loop(lab.experiment))[0]
    for name, once in {"`step()`": lab.step, "`step().loss`": lambda: lab.step().loss}.items():
        single = rate(lambda steps, once=once: ([once() for _ in range(steps)], lab.steps))[0]
        rows.append((f"2-2-1, a loop of {name}", figure(single), "", figure(plain), f"{single / plain:.1f}×"))
    return table(
        ("epochs a second", "API", "command, start-up included", "plain numpy", "API over numpy"), rows
    )


def engines():
    """The measurements behind the choice of engine."""
    batches, rows = (1, 32, 128, 256, 4096), []
    for sizes, activation in (
        ((8, 8, 8, 1), "tanh"),
        ((16, 16, 16, 1), "tanh"),
        ((2, 32, 32, 1), "relu"),
        ((64, 32, 16), "relu"),
        (LARGEST, "relu"),
        (LARGEST, "tanh"),
    ):
        ratios = []
        for batch in batches:
            runs = [
                Run(work(sizes, activation, 4096, batch), engine) for engine in (KernelEngine, NumpyEngine)
            ]
            for run in runs:
                finish(run.go_to(1))
            fast, plain = (
                rate(lambda steps, run=run: finish(run.go_to(run.step + steps)), 0.15)[0] for run in runs
            )
            ratios.append(f"{fast / plain:.2f}")
        rows.append(
            (f"{'64-32×8-16' if sizes == LARGEST else '-'.join(map(str, sizes))} {activation}", *ratios)
        )
    return table(("kernel's speed over numpy's", *(f"batch {batch:,}" for batch in batches)), rows)


def features():
    """Each size has ten times the rows of the one before, to show how time and memory grow."""
    sizes, found = (500, 5000, 50_000), {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "net.json").write_text("{}")
        for rows in sizes:
            Path(folder, "work.json").write_bytes(
                as_file(work(LARGEST, "tanh", rows, classes=True))["buffer"]
            )
            Path(folder, "data.csv").write_bytes(csv_bytes(rows, 64))
            for line in (
                "run work.json --steps 1",
                "run work.json --steps 1 --json",
                "run net.json --data data.csv --target kind",
                "figure work.json --steps 1 -o out.pdf",
                "export work.json -o out.py",
            ):
                taken, memory = command(*line.split(), folder=folder)
                found.setdefault(f"`{line}`", []).append(f"{duration(taken)}, {memory:.0f} MB")
            opening = seconds(lambda: backprop_lab.load(Path(folder, "work.json")).loss)
            found.setdefault("`load(…).loss`", []).append(duration(opening))
        small = [
            (f"`{line}`", duration(command(*line.split(), folder=folder)[0]))
            for line in (
                "run xor",
                "run xor --steps 3000",
                "figure xor --steps 3000 -o out.pdf",
                "export xor -o Xor.java",
                "site public",
            )
        ]
    head = ("64-32×8-16", *(f"{rows:,} rows" for rows in sizes))
    return (
        table(head, [(name, *cells) for name, cells in found.items()])
        + "\n\n"
        + table(("command", "time"), small)
    )
