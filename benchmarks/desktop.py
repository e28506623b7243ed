"""The command and the Python API, against a plain numpy loop such as a programmer would write."""

import random
import subprocess
import sys
import tempfile
from functools import partial
from operator import setitem
from pathlib import Path

import backprop_lab
from backprop_lab.kernel.engine import engine_for, suits_numpy
from backprop_lab.kernel.numpy_engine import RecordedNumpyEngine
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.experiment_file import experiment_content
from backprop_lab.model.jobs import finish
from backprop_lab.model.run import Run
from benchmarks.feel import csv_bytes
from benchmarks.plain import HIDDEN, plain_loop
from benchmarks.training import figure
from benchmarks.works import LARGEST, WORKS, as_file, duration, seconds, table, work


def rate(train, budget=0.7):
    """Steps a second: the best of three calls that are long enough to time."""
    steps = 1
    while (taken := seconds(partial(train, steps))) < budget / 2:
        steps *= 2 if taken > budget / 16 else 8
    return steps / min(taken, *(seconds(partial(train, steps)) for _ in range(2)))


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


def plain_script(file, steps):
    subprocess.run([sys.executable, Path(__file__).with_name("plain.py"), file, str(steps)], check=True)


def training():
    """The command and the plain script each read the file and take the same steps, about two seconds' worth."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "work.json")
        for name, (make, _) in WORKS.items():
            experiment = make()
            lab = backprop_lab.load(content := experiment_content(experiment))
            assert lab.step().steps
            api = rate(lambda steps, lab=lab: lab.step(steps).steps)
            plain = rate(plain_loop(content))
            file.write_bytes(as_file(experiment)["buffer"])
            steps = round(2 * plain)
            ours = command("run", file, "--steps", steps, folder=folder)[0]
            theirs = seconds(partial(plain_script, file, steps))
            rates = (figure(value / experiment.steps_per_epoch) for value in (api, plain))
            rows.append((name, *rates, f"{api / plain:.1f}×", duration(ours), duration(theirs)))
    return table(("epochs a second", "API", "plain numpy", "ratio", "command", "plain script"), rows)


LOOPS = {
    "`step()`": lambda lab: lab.step(),
    "`step().loss`": lambda lab: lab.step().loss,
    '`step()["dW1_1_1"]`': lambda lab: lab.step()["dW1_1_1"],
    "`step().parameters`": lambda lab: lab.step().parameters,
    '`step()["alpha"] = …`': lambda lab: setitem(lab.step(), "alpha", 0.001),
}


def loops():
    """Programs that take one step at a time."""

    def each(once, lab, steps):
        for _ in range(steps):
            once(lab)
        return lab.run

    rows = []
    for name in (list(WORKS)[place] for place in (0, 1, 2, 6)):
        content = experiment_content(WORKS[name][0]())
        labs = [backprop_lab.load(content).step() for _ in LOOPS]
        trainers = [plain_loop(content), *map(partial(partial, each), LOOPS.values(), labs)]
        rows.append((name, *(f"{1e6 / rate(train, 0.2):.3g}" for train in trainers)))
    return table(("µs a step", "plain numpy", *LOOPS), rows)


def over_plain(experiment, engine, budget=0.1):
    run = Run(experiment, engine)
    finish(run.go_to(1))
    ours = rate(lambda steps: finish(run.go_to(run.step + steps)), budget)
    return ours / rate(plain_loop(experiment_content(experiment)), budget)


def any_shape(count=150):
    """Seeded random shapes and batches, which the choice of engine was not fitted to."""
    draw, found = random.Random(7), []
    for _ in range(count):
        inputs, batch = round(2 ** draw.uniform(0, 6)), round(2 ** draw.uniform(0, 14))
        hidden = [round(2 ** draw.uniform(0, 5)) for _ in range(draw.choice([0, 1, 1, 2, 2, 3, 8]))]
        sizes = inputs, *hidden, draw.randint(1, min(inputs, 16))
        experiment = work(
            sizes, draw.choice(list(HIDDEN)), batch * draw.choice([1, 3]), batch, learning_rate=1e-4
        )
        found.append((over_plain(experiment, engine_for, 0.05), "-".join(map(str, sizes)), batch))
    (least, shape, batch), median = min(found), sorted(found)[count // 2][0]
    return (
        f"Over {count} experiments: median {median:.1f}×, least {least:.2f}× ({shape}, batches of {batch:,})."
    )


def engines():
    """The measurements behind the choice of engine. The one that is chosen is in bold."""
    batches, rows = (1, 32, 128, 512, 4096), []
    for sizes, activation in (
        ((64, 1), "relu"),
        ((64, 16), "relu"),
        ((2, 8, 8, 1), "tanh"),
        ((64, 8, 1), "relu"),
        ((16, 16, 16, 1), "tanh"),
        ((2, 32, 32, 1), "relu"),
        ((64, 32, 16), "relu"),
        (LARGEST, "tanh"),
    ):
        cells = []
        for batch in batches:
            experiment = work(sizes, activation, 4096, batch, learning_rate=1e-4)
            ratios = [
                f"{over_plain(experiment, engine):.1f}" for engine in (KernelEngine, RecordedNumpyEngine)
            ]
            ratios[suits_numpy(experiment)] = f"**{ratios[suits_numpy(experiment)]}**"
            cells.append(" / ".join(ratios))
        shape = "64-32×8-16" if sizes == LARGEST else "-".join(map(str, sizes))
        rows.append((f"{shape} {activation}" if len(sizes) > 2 else shape, *cells))
    return table(("WebAssembly / numpy calls", *(f"batch {batch:,}" for batch in batches)), rows)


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
        Path(folder, "xor.json").write_bytes(as_file(Experiment())["buffer"])
        plain = seconds(partial(plain_script, Path(folder, "xor.json"), 3000), 5)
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
        + table(("command", "time"), [*small, ("the plain script, 3,000 steps of XOR", duration(plain))])
    )
