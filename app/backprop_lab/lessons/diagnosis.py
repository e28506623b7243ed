"""What is going on in a run, in plain words."""

from dataclasses import replace
from math import isfinite
from typing import NamedTuple

import numpy as np

from backprop_lab.model.arrays import quietly
from backprop_lab.model.backprop import forward
from backprop_lab.model.curve import SOLVED
from backprop_lab.model.record import NUMPY_WORK, Record, record_of
from backprop_lab.model.run import Run

FLAT = 0.004  # |gradient|² / L below this is a plateau: at α = 0.1, L falls by under 0.04% a step


class Diagnosis(NamedTuple):
    kind: str
    sentence: str


def dead_neurons(record: Record) -> list[tuple[int, int]]:
    """The layer and number of each hidden neuron that puts out 0, with slope 0, for every example."""
    experiment, net = record.experiment, record.experiment.network
    slope = net.activation(1).slope
    if net.depth == 1 or not slope or slope(np.array(-1.0), net.activation(1).value(np.array(-1.0))):
        return []
    with quietly():
        z, _ = forward(net, record.layers, experiment.x[experiment.training_rows].T)
    return [(n, j + 1) for n in range(1, net.depth) for j in np.flatnonzero(z[n].max(axis=1) <= 0).tolist()]


def _oscillating(record: Record, previous_loss: float) -> bool:
    """Whether the next step turns the gradient round without getting anywhere."""
    g = record.gradient
    with quietly():
        if previous_loss - record.loss > 0.5 * record.state.alpha * (g @ g):
            return False  # the last step gained about what its gradient promised
        after = record_of(record.experiment, replace(record.state, theta=record.new))
        next_g = after.gradient
        return bool(
            g @ next_g < -0.5 * np.sqrt((g @ g) * (next_g @ next_g)) and after.loss > 0.98 * record.loss
        )


def _stalled(run: Run) -> bool:
    """Whether the second half of a long run has gained next to nothing."""
    low = run.now.curve.low
    return len(low) >= 200 and bool(
        low[len(low) // 2 :].min() > 0.99 * low[len(low) // 4 : len(low) // 2].min()
    )


def diagnose(run: Run, record: Record) -> Diagnosis:
    experiment, state, curve = record.experiment, record.state, run.now.curve
    count, full_batch = len(experiment.training_rows), experiment.steps_per_epoch == 1
    small = count * len(state.theta) < NUMPY_WORK
    all_correct = experiment.data.kind != "values" and record.correct == count
    if run.diverged or not isfinite(record.loss):
        return Diagnosis(
            "diverged",
            "Diverged: each step overshot further, until the next would overflow. This is the last finite state. "
            "Go Back or Reset, and lower α.",
        )
    if record.loss < SOLVED and (all_correct or experiment.data.kind == "values"):
        return Diagnosis(
            "solved",
            f"Solved: L is below {SOLVED}" + (" and every example is correct." if all_correct else "."),
        )
    if state.alpha == 0:
        return Diagnosis("still", "α is 0, so a step changes nothing.")
    if full_batch and state.step and record.loss > 1000 * curve.high[0] and record.loss > 2 * curve.latest:
        return Diagnosis("diverging", "Diverging: each step overshoots, and L grows. α is too large.")
    if full_batch and small and state.step and _oscillating(record, curve.latest):
        return Diagnosis(
            "oscillating", "Oscillating: each step overshoots and the next comes back. α is too large here."
        )
    if pair := experiment.network.twins(state.theta):
        layer, first, second = pair
        which = (
            "The hidden neurons are"
            if experiment.network.sizes[1:-1] == (2,)
            else f"Neurons {first} and {second} of layer {layer} are"
        )
        return Diagnosis(
            "identical", f"{which} identical. They get the same gradients, so they will stay identical."
        )
    if small and (dead := dead_neurons(record)):
        which = (
            f"Neuron {dead[0][1]} of layer {dead[0][0]} is"
            if len(dead) == 1
            else f"{len(dead)} hidden neurons are"
        )
        return Diagnosis("dead", f"{which} dead: z ≤ 0 for every example, so no gradient passes through.")
    if not state.step:
        return Diagnosis("start", "Ready. Press Step for one update, or Run to watch it learn.")
    with quietly():
        flat = record.full_gradient @ record.full_gradient < FLAT * record.loss
    if all_correct and record.loss < 0.15:
        return Diagnosis(
            "sharpening", "Every example is correct. Training now pulls each ŷ closer to its target."
        )
    if not full_batch and _stalled(run):
        return Diagnosis(
            "plateau", "Stalled on a plateau: the loss has hardly fallen in the second half of this run."
        )
    if flat:
        return Diagnosis("plateau", "On a plateau: the gradients are tiny, so L hardly moves.")
    if full_batch and record.loss > curve.latest:
        return Diagnosis("rising", "L rose in the last step.")
    return Diagnosis(
        "learning", "Learning: the loss is falling." if full_batch else "Learning, one batch at a time."
    )
