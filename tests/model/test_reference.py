"""Both engines against PyTorch, Java and published figures."""

from itertools import islice

import numpy as np
import pytest

from backprop_lab.kernel.numpy_engine import RecordedNumpyEngine
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.lessons.examples import EXAMPLES, running_loss
from backprop_lab.model.engine import NumpyEngine
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import finish
from backprop_lab.model.record import record_of
from backprop_lab.model.run import Run
from backprop_lab.model.starts import java_doubles
from tests.support.cases import assert_close, experiment_of, flat, reference, run_to

XOR, JAVA = reference("xor_standard"), reference("java_program")
LONG_RUNS = [XOR["standard_run"], *XOR["other_learning_rates"], *XOR["all_equal"]]
ENGINES = pytest.mark.parametrize("engine", [NumpyEngine, KernelEngine, RecordedNumpyEngine])


def record_at(run, step):
    finish(run.go_to(step))
    return record_of(run.experiment, run.now.state)


def test_the_first_step_of_xor_matches_pytorch_number_by_number():
    record, expected = record_of(Experiment()), XOR["step_0"]
    for key, name in {"z": "z1", "a": "a1", "delta": "delta1", "yhat": "yhat", "e": "e"}.items():
        width = len(expected[key][0])
        assert_close(
            [[record[f"{name}_{j + 1}_k{k + 1}"] for j in range(width)] for k in range(4)], expected[key]
        )
    assert_close(record["L"], expected["loss"])
    assert_close(record.gradient, flat(expected["gradients"]))
    assert_close(record.new, flat(expected["after_1"]))
    assert_close(record["dW1_2_1"], expected["gradients"][0]["W"][1][0])


@ENGINES
@pytest.mark.parametrize(
    "case", LONG_RUNS, ids=lambda case: f"rate {case['learning_rate']} {case.get('value', '')}"
)
def test_long_xor_runs_match_pytorch(case, engine):
    start = case.get("start", XOR["start"])
    run = Run(experiment_of(XOR["network"], start=start, learning_rate=case["learning_rate"]), engine)
    for point in case["checkpoints"]:
        if engine is KernelEngine or point["step"] <= 1000:
            record = record_at(run, point["step"])
            assert_close(record.state.theta, flat(point["parameters"]))
            assert_close(record.outputs(run.experiment.x), point["outputs"])
            assert_close(record.loss, point.get("loss", 0))
    if engine is KernelEngine:
        finish(run.go_to(case["steps_run"]))
        assert run.now.curve.solved_at == case["events"]["first_loss_below_0.01"]


def test_the_count_correct_changes_at_the_reference_steps():
    run, before = Run(Experiment(), KernelEngine), None
    for change in XOR["standard_run"]["correct_changes"]:
        assert before is None or record_at(run, change["step"] - 1).correct == before
        before = record_at(run, change["step"]).correct
        assert before == change["correct"]


@ENGINES
def test_a_rate_of_two_stops_just_before_pytorch_overflows(engine):
    (case,) = (case for case in LONG_RUNS if case["learning_rate"] == 2)
    run = run_to(experiment_of({"learning_rate": 2}), 1000, engine)
    assert run.diverged
    assert run.step == case["events"]["first_loss_not_finite"] - 1
    assert np.isfinite(record_at(run, run.step).loss)
    finish(run.go_to(run.step - 1))
    assert not run.diverged


@ENGINES
@pytest.mark.parametrize("case", reference("torch_cases")["cases"], ids=lambda case: case["name"])
def test_other_networks_match_pytorch(case, engine):
    run, expected = Run(experiment_of(case), engine), case["expected"]
    record = record_at(run, 0)
    assert_close(record.outputs(run.experiment.x), expected["outputs"])
    assert_close(record.loss, expected["loss"])
    assert_close(record.full_gradient, flat(expected["gradients"]))
    assert_close(record.new, flat(expected["after_1"]))
    assert_close(record_at(run, 25).state.theta, flat(expected["after_25"]))


@pytest.mark.parametrize("case", reference("published")["examples"], ids=lambda case: case["name"])
def test_published_examples_match(case):
    run = Run(experiment_of(case), KernelEngine)
    record, start = record_at(run, 0), case["expected"]["start"]
    for layer, rows in enumerate(start["z"], 1):
        assert_close(
            [[record[f"z{layer}_{j + 1}_k{k + 1}"] for j in range(len(row))] for k, row in enumerate(rows)],
            rows,
        )
    assert_close(record.full_gradient, flat(start["gradients"]))
    for key, expected in case["expected"].items():
        if key.removeprefix("after_").isdigit():
            record = record_at(run, int(key.removeprefix("after_")))
            assert_close(record.state.theta, flat(expected["parameters"]))
            assert_close(record.loss, expected["loss"])
    if example := EXAMPLES.get(case["name"].removesuffix("_xor")):
        built_in = example.experiment()
        assert built_in.network == run.experiment.network
        assert built_in.data.same_as(run.experiment.data)
        assert (built_in.start.tolist(), built_in.train_biases) == (
            run.experiment.start.tolist(),
            case["train_biases"],
        )


@pytest.mark.parametrize("seed", JAVA["next_double"])
def test_the_java_generator_gives_javas_own_doubles(seed):
    assert list(islice(java_doubles(int(seed)), 10)) == JAVA["next_double"][seed]


@pytest.mark.parametrize(("name", "case"), list(zip(["java", "java-seed-1"], JAVA["runs"], strict=True)))
def test_the_java_examples_reproduce_the_program(name, case):
    run = Run(EXAMPLES[name].experiment(), KernelEngine)
    assert run.experiment.start.tolist() == flat(case["start"]).tolist()
    for step, parameters in enumerate(case["parameters_after_each_update_of_epoch_1"], 1):
        assert_close(record_at(run, step).state.theta, flat(parameters))
    for point in case["checkpoints"]:
        record = record_at(run, 4 * point["epoch"])
        assert_close(record.state.theta, flat(point["parameters"]))
        assert_close(record.loss, point["end_of_epoch_loss"])
        assert_close(finish(running_loss(run)), [point["epoch"], point["running_loss"]])
    assert record.correct == (4 if case["learns_xor"] else 3)


def test_the_same_java_seeds_fail_to_learn():
    java = EXAMPLES["java"].experiment()
    engine = KernelEngine(java)
    runs = {seed: run_to(java.redrawn(seed=seed), 40_000, lambda _: engine) for seed in range(101)}
    failed = [seed for seed, run in runs.items() if record_of(java, run.now.state).correct < 4]
    assert failed == JAVA["seeds_0_to_100_that_do_not_learn"]
