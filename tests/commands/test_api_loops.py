"""A loop of small steps is answered from steps worked out ahead. Nothing that it reads may show that."""

import random
from dataclasses import replace

import numpy as np
import pytest

import backprop_lab
from backprop_lab.model.datasets import cloud
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.experiment_file import experiment_content
from backprop_lab.model.network import Network
from tests.support.cases import bits, flat, random_experiment

WIDE = Experiment().redrawn(network=Network((2, 31, 29, 1), "tanh"), data=cloud("moons", 341))


def opened(experiment):
    return backprop_lab.load(experiment_content(experiment))


def readings(lab):
    arrays = flat(lab.parameters), flat(lab.gradients), lab.outputs
    numbers = lab.steps, lab.diverged, lab.loss, lab["new_b1_1"], lab.record.correct, lab.record.held_out_loss
    return repr(numbers), [array.tobytes() for array in arrays]


def test_single_steps_give_the_same_bits_as_one_call():
    lab = backprop_lab.load()
    for step in range(300):
        lab.step()
        if step == 99:
            lab["alpha"] = 0.5
    whole = backprop_lab.load().step(100)
    whole["alpha"] = 0.5
    assert (lab.steps, lab.loss) == (300, whole.step(200).loss)


@pytest.mark.parametrize("experiment", [WIDE, *(random_experiment(seed, most_rows=70) for seed in range(20))])
def test_reading_after_every_step_gives_what_a_run_taken_step_by_step_gives(experiment):
    draw, quick, slow = random.Random(experiment.seed), opened(experiment), opened(experiment)
    for _ in range(150):
        count = max(-quick.steps, draw.choice([1] * 30 + [2, 3, 40, -1, -25]))
        assert slow.step(count).run.step == quick.step(count).steps  # asking for the run takes the steps
        if draw.random() < 0.03:
            name, value = draw.choice(["alpha", "b1_1"]), draw.random() / 100
            quick[name] = slow[name] = value
        assert readings(quick) == readings(slow)
    assert (bits(quick.run), quick.run.end.step) == (bits(slow.run), slow.run.end.step)


def test_a_loop_that_reads_the_loss_stops_where_the_run_overflows():
    lab = backprop_lab.load({"learning_rate": 2})
    losses = [lab.step().loss for _ in range(400)]
    assert np.isfinite(losses).all()
    assert (lab.steps, lab.diverged) == (backprop_lab.load({"learning_rate": 2}).step(400).steps, True)
    assert (lab.step(-2).step().diverged, lab.step().diverged) == (False, True)


def test_steps_that_were_only_looked_at_are_not_saved(tmp_path):
    lab = backprop_lab.load()
    for _ in range(100):
        assert lab.step().loss
    lab.save(tmp_path / "loop.json")
    backprop_lab.load().step(100).save(tmp_path / "jump.json")
    assert (tmp_path / "loop.json").read_text() == (tmp_path / "jump.json").read_text()


def test_a_loop_makes_few_calls_into_the_engine(monkeypatch):
    lab, calls = backprop_lab.load(), []
    engine = lab.run.engine.engine
    train = engine.train
    monkeypatch.setattr(
        engine, "train", lambda state, steps, *more: calls.append(steps) or train(state, steps, *more)
    )
    for _ in range(3000):
        assert lab.step().loss
    assert len(calls) < 40
    assert sum(calls) < 3000 + 1024


def test_the_value_after_one_step_is_exactly_the_next_steps_value():
    lab = backprop_lab.load().step()
    assert lab["new_W1_2_1"] == lab.step()["W1_2_1"]


def test_wide_neurons_that_are_made_equal_at_the_start_stay_bit_identical():
    net = WIDE.network
    biases_differ = np.where(net.is_weight, 0.05, np.linspace(0, 1, net.parameter_count))
    lab = opened(replace(WIDE, start=biases_differ))
    for layer in (1, 2):
        for j in range(1, net.sizes[layer] + 1):
            lab[f"b{layer}_{j}"] = 0.05
    for layer in lab.step(50).parameters[:2]:
        assert (layer["W"] == layer["W"][0]).all()
        assert (layer["W"] != 0.05).all()
