"""A plain numpy loop such as a programmer would write. It uses nothing of the product.

It is gradient descent on a linear output, whatever the experiment asks for, and keeps no record of the loss.

python benchmarks/plain.py EXPERIMENT.json STEPS
"""

import json
import sys
from pathlib import Path

import numpy as np

HIDDEN = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
    "tanh": (np.tanh, lambda a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
}


def plain_loop(content):
    """A function that takes some steps, for the content of an experiment file."""
    np.empty(2**21)  # after this glibc keeps freed arrays, which is up to three times as fast
    f, slope = HIDDEN[content["hidden_activation"]]
    layers = [(np.array(layer["W"]).T.copy(), np.array(layer["b"])) for layer in content["start"]]
    rows = len(content["inputs"]) - round(content["holdout"] * len(content["inputs"]))
    x, y = (np.array(content[key][:rows], float) for key in ("inputs", "targets"))
    size = content["batch_size"] or rows
    per_epoch = -(-rows // size)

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


if __name__ == "__main__":
    plain_loop(json.loads(Path(sys.argv[1]).read_bytes()))(int(sys.argv[2]))
