import math
import random
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pytest

from backprop_lab.kernel import wasm
from backprop_lab.kernel.engine import engine_for
from backprop_lab.kernel.loader import instantiate
from backprop_lab.kernel.memory import Memory
from backprop_lab.kernel.numpy_engine import RecordedNumpyEngine
from backprop_lab.kernel.routine import compile_journal
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model import activations, optimisers
from backprop_lab.model.data import Data
from backprop_lab.model.datasets import cloud
from backprop_lab.model.engine import NumpyEngine
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import finish
from backprop_lab.model.network import Network
from backprop_lab.model.run import Run
from backprop_lab.model.training import first_state
from tests.support.cases import assert_close, bits, random_experiment, run_to

COMPILED = KernelEngine, RecordedNumpyEngine


def assert_engines_agree(experiment):
    plain = run_to(experiment, 25, NumpyEngine).now
    for engine in COMPILED:
        fast = run_to(experiment, 25, engine).now
        assert fast.step == plain.step == 25
        assert_close(fast.state.theta, plain.state.theta)
        assert_close(fast.curve.high, plain.curve.high)
        assert_close(fast.held_out, plain.held_out)


@pytest.mark.parametrize("seed", range(100, 160))
def test_the_kernel_matches_numpy_on_small_experiments(seed):
    assert_engines_agree(random_experiment(seed))


@pytest.mark.parametrize("seed", range(200, 215))
def test_the_kernel_matches_numpy_on_wide_layers_and_many_chunks(seed):
    experiment = random_experiment(seed, widest=32, most_rows=150)
    assert_engines_agree(experiment)
    rows = np.arange(len(experiment.data))[::-1]
    plain = finish(NumpyEngine(experiment).survey(experiment.start, rows))
    for engine in COMPILED:
        assert_close(finish(engine(experiment).survey(experiment.start, rows)).values, plain.values)


def test_a_batch_of_several_chunks_is_added_up_whole():
    assert_engines_agree(Experiment().redrawn(network=Network((2, 32, 1)), data=cloud("moons", 4500)))


@pytest.mark.parametrize("engine", COMPILED)
@pytest.mark.parametrize("seed", range(300, 312))
def test_a_trail_holds_each_state_with_its_batchs_sums(seed, engine):
    experiment = random_experiment(seed, widest=32 if seed % 2 else 4, most_rows=80)
    fast, plain = [], []
    for kind, trail in ((engine, fast), (NumpyEngine, plain)):
        finish(kind(experiment).train(first_state(experiment), 25, trail))
    assert [state.step for state, _ in fast] == list(range(26))
    assert_close([state.theta for state, _ in fast], [state.theta for state, _ in plain])
    assert_close([sums.values for _, sums in fast], [sums.values for _, sums in plain])


@pytest.mark.parametrize("batch_size", [None, 1, 33, 64])
def test_a_trail_longer_than_the_kernels_room_for_it_misses_no_step(batch_size):
    experiment = Experiment().redrawn(
        network=Network((2, 30, 30, 1)), data=cloud("moons", 67), batch_size=batch_size, optimiser="adam"
    )
    trail = []
    end, _ = finish(KernelEngine(experiment).train(first_state(experiment), 70, trail))
    assert [state.step for state, _ in trail] == list(range(71))
    assert trail[-1][0].theta.tobytes() == end.theta.tobytes()


def test_a_shuffle_is_followed_past_the_epochs_that_are_laid_out_ahead():
    experiment = Experiment(data=cloud("moons", 9000), batch_size=4000, shuffle=True)
    assert_engines_agree(experiment)


def through_kernel(function, values):
    memory = Memory()
    given, result = memory.holding(np.array(values)), memory.array(len(values))
    result.assign(function(given))
    routine = compile_journal(memory)
    instance = instantiate(wasm.module([routine], {"train": 0, "survey": 0}, memory.size))
    for address, content in memory.contents:
        instance.write(address, content)
    instance.train(0, 0, 0, 0)
    return instance.read(result.address, len(values))


SMALL = [sign * 10.0**power for sign in (1, -1) for power in (-300, -20, -9, -3)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("exp", [*np.linspace(-700, 700, 1001), *np.linspace(-2, 2, 501), *SMALL]),
        ("expm1", [*np.linspace(-60, 60, 1001), *SMALL]),
        ("tanh", [*np.linspace(-25, 25, 2001), *SMALL, 1e300]),
        ("log", [*np.geomspace(1e-300, 1e300, 1001), *np.linspace(0.5, 2, 1001)]),
        ("log1p", [*np.linspace(-0.9, 5, 1001), *SMALL]),
    ],
)
def test_elementary_functions_are_right_to_a_few_last_places(name, values):
    expected = np.array([getattr(math, name)(value) for value in values])
    assert (
        np.abs(through_kernel(getattr(np, name), values) - expected) <= 4 * np.spacing(np.abs(expected))
    ).all()


def test_elementary_functions_keep_infinities_and_nan():
    inf, nan = math.inf, math.nan
    assert str(through_kernel(np.exp, [inf, -inf, 800, -800, nan]).tolist()) == str([inf, 0.0, inf, 0.0, nan])
    assert str(through_kernel(np.tanh, [inf, -inf, nan]).tolist()) == str([1.0, -1.0, nan])
    assert str(through_kernel(np.log, [inf, 0, -1, nan]).tolist()) == str([inf, -inf, nan, nan])
    assert_close(through_kernel(np.cos, np.linspace(-9, 9, 99)), np.cos(np.linspace(-9, 9, 99)), 1e-14)


@pytest.mark.parametrize(
    ("sizes", "rows"),
    [((2, 2, 1), 4), ((2, 7, 5, 1), 37), ((2, 31, 29, 1), 700), ((52, 29, 4), 341), ((30, 31, 28, 4), 487)],
)
def test_equal_neurons_stay_bit_identical(sizes, rows):
    net, draw = Network(sizes, "tanh"), random.Random(rows)
    inputs, targets = (
        [[draw.random() for _ in range(n)] for _ in range(rows)] for n in (sizes[0], sizes[-1])
    )
    experiment = Experiment(net, Data(inputs, targets), np.full(net.parameter_count, 0.1), learning_rate=0.01)
    layers = net.layers(run_to(experiment, 100, engine_for).now.state.theta)
    for layer in range(1, net.depth):
        assert (layers[layer].W[0] == layers[layer].W).all()
        assert (layers[layer].W != 0.1).all()


@pytest.mark.parametrize("seed", range(8))
def test_all_engines_stop_at_the_same_step_on_divergence(seed):
    net = Network((2, 1)) if seed % 2 else Network((2, 3, 1), "leaky_relu")
    optimiser = "momentum" if seed % 3 == 0 else "sgd"
    experiment = Experiment().redrawn(network=net, seed=seed, learning_rate=30 + seed, optimiser=optimiser)
    runs = [run_to(experiment, 2000, engine) for engine in (NumpyEngine, *COMPILED)]
    assert all(run.diverged for run in runs)
    assert len({run.step for run in runs}) == 1


def test_a_run_stops_when_only_the_optimisers_memory_overflows():
    data = Data(np.array([[1e100]]), np.array([[0.0]]))
    run = run_to(Experiment(Network((1, 1)), data, np.array([1.0, 0]), "adam"), 10, KernelEngine)
    assert (run.diverged, run.step, run.now.state.is_finite()) == (True, 0, True)


def test_a_step_that_another_job_interrupts_still_gives_the_same_bits():
    experiment = Experiment().redrawn(network=Network((2, 32, 32, 1)), data=cloud("spiral", 9000))
    run = Run(experiment, KernelEngine)
    job = run.go_to(2)
    next(job)
    assert run.step == 0, "a step of this size is meant to take more than one slice"
    finish(run.engine.survey(experiment.start * 2, np.arange(100)))
    finish(job)
    assert bits(run) == bits(run_to(experiment, 2, KernelEngine))


def test_two_jobs_that_take_turns_on_one_kernel_both_finish():
    experiment = Experiment().redrawn(network=Network((2, 32, 32, 1)), data=cloud("spiral", 9000))
    run = Run(experiment, KernelEngine)
    other = run.branch()
    turns = list(islice(zip_longest(run.go_to(2), other.go_to(3)), 200))
    assert 4 < len(turns) < 200
    assert [bits(run), bits(other)] == [bits(run_to(experiment, step, KernelEngine)) for step in (2, 3)]


def test_changing_the_rate_or_a_weight_does_not_compile_again():
    run = run_to(Experiment(), 5, KernelEngine)
    compiled = run.engine._compiled
    run.edit(None, 0.3)
    run.edit(2, -1.0)
    finish(run.go_to(10))
    assert run.engine._compiled is compiled


def test_a_new_activation_and_optimiser_are_compiled_from_their_one_entry(monkeypatch):
    elu = activations.Activation(
        "ELU",
        "ELU",
        lambda z: np.where(z > 0, z, np.expm1(z)),
        "",
        lambda z, a: np.where(z > 0, 1, a + 1),
        "",
    )

    def rms(g, old, t):
        s = 0.9 * old["s"] + 0.1 * g**2
        return g / np.sqrt(s + 1e-6), {"s": s}

    monkeypatch.setitem(activations.HIDDEN, "elu", elu)
    monkeypatch.setitem(
        optimisers.OPTIMISERS, "rms", optimisers.Optimiser("RMSProp", ("s",), rms, {"s": ""}, "")
    )
    experiment = Experiment().redrawn(network=Network((2, 5, 1), "elu"), optimiser="rms", learning_rate=0.01)
    assert_engines_agree(experiment)


def test_an_optimiser_may_pass_one_remembered_value_on_to_another(monkeypatch):
    def last_three(g, old, t):
        return (g + old["last"] + old["older"]) / 3, {"older": old["last"], "last": 1.5 * g}

    entry = optimisers.Optimiser("Mean", ("older", "last"), last_three, {"older": "", "last": ""}, "")
    monkeypatch.setitem(optimisers.OPTIMISERS, "mean", entry)
    assert_engines_agree(Experiment(optimiser="mean"))


def test_a_branch_on_a_value_is_an_error_rather_than_a_silent_choice(monkeypatch):
    monkeypatch.setitem(
        activations.HIDDEN, "relu", replace(activations.HIDDEN["relu"], value=lambda z: z if z > 0 else 0)
    )
    experiment = Experiment(Network(hidden_activation="relu"))
    with pytest.raises(TypeError, match="may not branch"):
        finish(KernelEngine(experiment).train(first_state(experiment), 1))
