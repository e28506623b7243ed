"""The experiments that are timed, and what the benchmarks do with a page."""

import json
import statistics
import time
from contextlib import contextmanager

import numpy as np

from backprop_lab.model.data import Data
from backprop_lab.model.datasets import cloud
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.experiment_file import experiment_content
from backprop_lab.model.network import Network
from tests.browser.helpers import LAPTOP, wait_until_ready

LARGEST = (64, *[32] * 8, 16)


def work(sizes, activation, rows, batch=None, optimiser="sgd", classes=False, **more):
    draw = np.random.default_rng(0)
    if sizes[0] == 2 and sizes[-1] == 1:
        data = cloud("circle", rows)
    else:
        inputs = draw.integers(-9, 10, (rows, sizes[0])) / 10
        labels = np.eye(sizes[-1])[inputs[:, : sizes[-1]].argmax(axis=1)]
        data = Data(inputs, labels if classes else inputs[:, : sizes[-1]] ** 2)
    net = Network(sizes, activation, *(("softmax", "cross_entropy") if classes else ()))
    options = {"batch_size": batch, "optimiser": optimiser, "learning_rate": 0.003, "init": "xavier", **more}
    return Experiment().redrawn(network=net, data=data, **options)


# Each work's experiment, and how many times ConvNetJS it should be.
WORKS = {
    "2-2-1 sigmoid, 4 points": (Experiment, 20),
    "2-8-8-1 tanh, 500 points, full batch": (lambda: work((2, 8, 8, 1), "tanh", 500), 3),
    "2-8-8-1 tanh, 500 points, batches of 10": (lambda: work((2, 8, 8, 1), "tanh", 500, 10), 3),
    "2-2-1 sigmoid, 4 points, one at a time, shuffled": (lambda: Experiment(batch_size=1, shuffle=True), 2),
    "3-1, 7 points, momentum": (lambda: work((3, 1), "relu", 7, optimiser="momentum"), 2),
    "5-13-7-3 ReLU, softmax, 333 points, batches of 7, Adam": (
        lambda: work((5, 13, 7, 3), "relu", 333, 7, "adam", True),
        2,
    ),
    "2-32-32-1 ReLU, 2,000 points, 20% held out": (
        lambda: work((2, 32, 32, 1), "relu", 2000, holdout=0.2),
        2,
    ),
    "64-1, 50,000 points, one at a time, shuffled": (
        lambda: work((64, 1), "relu", 50_000, 1, shuffle=True),
        2,
    ),
    "64-32×8-16 ReLU, 1,000 points, one at a time, Adam": (
        lambda: work(LARGEST, "relu", 1000, 1, "adam", learning_rate=1e-4),
        2,
    ),
    "64-32×8-16 tanh, 50,000 points, full batch": (lambda: work(LARGEST, "tanh", 50_000, classes=True), 2),
}


def as_file(experiment):
    text = json.dumps(experiment_content(experiment), separators=(",", ":")).replace(".0,", ",")
    return {"name": "work.json", "mimeType": "application/json", "buffer": text.encode()}


def settle(page):
    page.wait_for_function("!document.documentElement.hasAttribute('data-waiting')", timeout=120_000)


@contextmanager
def page_with(browser, url, experiment=None):
    with browser.new_context(viewport=LAPTOP) as context:
        page = context.new_page()
        page.goto(url)
        wait_until_ready(page)
        if experiment:
            page.get_by_label("Open experiment").set_input_files(as_file(experiment))
            page.get_by_text("Opened work.json").wait_for(timeout=120_000)
            settle(page)
        page.wait_for_timeout(400)
        yield page


def seconds(function, times=1):
    """The median time of a call."""
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        function()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def duration(taken):
    return f"{taken:.2f} s" if taken >= 1 else f"{taken * 1e3:.3g} ms"


def table(head, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (head, ["---"] * len(head), *rows))
