import json
import random

import numpy as np
import pytest

from backprop_lab.kernel.numpy_engine import RecordedNumpyEngine
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.curve import BUCKETS, Curve
from backprop_lab.model.engine import NumpyEngine
from backprop_lab.model.errors import Refusal
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.experiment_file import top_level
from backprop_lab.model.formats.run_file import as_text, read_run, run_content
from backprop_lab.model.jobs import finish
from backprop_lab.model.run import CHECKPOINT_BYTES, Run
from tests.support.cases import assert_close, bits, random_experiment, run_to


@pytest.mark.parametrize("engine", [NumpyEngine, KernelEngine, RecordedNumpyEngine])
@pytest.mark.parametrize("seed", range(10))
def test_a_run_gives_the_same_bits_however_it_is_sliced(seed, engine):
    experiment, draw = random_experiment(seed), random.Random(seed)
    last = 3000 if engine is KernelEngine else 80
    wandering = Run(experiment, engine)
    for _ in range(25):
        finish(wandering.go_to(max(0, wandering.step + draw.choice([1, 1, -1, 7, -last // 10, last // 8]))))
    finish(wandering.go_to(last))
    assert bits(wandering) == bits(run_to(experiment, last, engine))


def test_a_thousand_single_steps_equal_one_jump():
    run = Run(Experiment(), KernelEngine)
    for step in range(1, 1001):
        finish(run.go_to(step))
    assert bits(run) == bits(run_to(Experiment(), 1000, KernelEngine))


def test_back_is_exact_after_millions_of_steps_with_edits():
    run, seen = Run(Experiment(learning_rate=0.001), KernelEngine), {}
    for step in (1, 777, 40_000, 1_234_567, 2_999_999, 3_000_000):
        finish(run.go_to(step))
        if step in (777, 1_234_567):
            run.edit(None if step == 777 else 3, 0.002)
        seen[step] = bits(run)
    for step in (2_999_999, 777, 1_234_567, 1, 40_000, 3_000_000):
        finish(run.go_to(step))
        assert bits(run) == seen[step]


def test_checkpoints_stay_within_their_budget():
    def engine(experiment):
        small_bursts = KernelEngine(experiment)
        small_bursts.burst = 1
        return small_bursts

    run = run_to(Experiment(), 4000, engine)
    assert 100 < len(run._kept) <= CHECKPOINT_BYTES / (16 * BUCKETS)


def test_stepping_on_replays_edits_until_a_new_one_branches_the_run():
    run = run_to(Experiment(), 10)
    run.edit(None, 0.5)
    finish(run.go_to(5))
    assert run.now.state.alpha == 0.1
    finish(run.go_to(20))
    assert run.now.state.alpha == 0.5
    finish(run.go_to(5))
    run.edit(0, 2.0)
    finish(run.go_to(20))
    assert (run.now.state.alpha, [edit.step for edit in run.edits]) == (0.1, [5])


def test_weights_typed_at_step_zero_become_the_start():
    run = Run(Experiment())
    run.edit(1, 0.25)
    assert (run.experiment.start[1], run.edits) == (0.25, ())


def test_more_than_a_billion_steps_are_refused_at_once():
    with pytest.raises(Refusal, match="1,000,000,000 steps"):
        next(Run(Experiment()).go_to(10**9 + 1))


@pytest.mark.parametrize("per_point", [1, 3])
def test_thinning_keeps_every_spike_and_dip(per_point):
    draw = random.Random(per_point)
    losses = np.array([draw.random() ** 8 for _ in range(30_000)])
    curve, at = Curve(per_point), 0
    while at < len(losses):
        length = draw.choice([1, 2, 50, 3000])
        curve, at = curve.extended(losses[at : at + length]), at + length
    points, width = losses.reshape(-1, per_point).mean(axis=1), curve.steps_per_bucket // per_point
    buckets = [points[first : first + width] for first in range(0, len(points), width)]
    assert len(buckets) <= BUCKETS
    assert_close(curve.high, [bucket.max() for bucket in buckets], 1e-15)
    assert_close(curve.low, [bucket.min() for bucket in buckets], 1e-15)


@pytest.mark.parametrize("seed", range(12))
def test_a_saved_run_resumes_exactly(seed):
    run = run_to(random_experiment(seed), 601, KernelEngine)
    run.edit(0, 0.3)
    finish(run.go_to(1200))
    run.edit(None, 0.001)
    finish(run.go_to(1000 + 200 * (seed % 2)))
    opened = read_run(top_level(json.loads(as_text(run_content(run)))), KernelEngine)
    for step in (run.step, 1500, 700, 3):
        finish(run.go_to(step))
        finish(opened.go_to(step))
        assert bits(opened) == bits(run)


def test_opening_a_saved_run_does_not_train():
    class Idle:
        burst = 1

    content = run_content(run_to(Experiment(), 10**6, KernelEngine))
    assert read_run(top_level(content), lambda _: Idle()).step == 10**6
