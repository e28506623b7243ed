import json

import numpy as np
import pytest

import backprop_lab
from backprop_lab.cli import COMMANDS, main
from backprop_lab.lessons.examples import EXAMPLES
from backprop_lab.model.formats.link import fragment
from tests.support.cases import assert_close, file_keys, flat, reference

PETS = "weight,height,kind\n4,25,cat\n30,60,dog\n5,NA,cat\n40,170,emu\n"


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("case", reference("torch_cases")["cases"][:4], ids=lambda case: case["name"])
def test_run_prints_json_laid_out_as_the_reference(command, tmp_path, case):
    (tmp_path / "case.json").write_text(json.dumps(file_keys(case)))
    start, later = (json.loads(command("run", "case.json", "--steps", n, "--json")[1]) for n in (0, 25))
    assert_close(start["outputs"], case["expected"]["outputs"])
    assert_close(start["loss"], case["expected"]["loss"])
    assert_close(flat(start["gradients"]), flat(case["expected"]["gradients"]))
    assert_close(later["parameters"][0]["W"], case["expected"]["after_25"][0]["W"])
    assert later["step"] == 25


def test_run_prints_the_three_tables(command):
    status, out, _ = command("run", "xor")
    assert status == 0
    assert out.startswith("Step 0 · L = 0.8111 · 2 of 4 correct")
    assert all(
        text in out for text in ("Forward pass", "Example 1, forward and backward", "The update", "−0.0173")
    )


def test_a_saved_run_goes_on_exactly_as_an_unbroken_one(command):
    command("run", "adam", "--steps", 70, "--save", "half.json")
    assert command("run", "half.json", "--steps", 30, "--json") == command(
        "run", "adam", "--steps", 100, "--json"
    )


def test_a_link_serves_as_an_experiment(command):
    out = command("run", "https://example.org/" + fragment({"learning_rate": 0.5}), "--steps", 386, "--json")[
        1
    ]
    assert json.loads(out)["loss"] < 0.01


def test_a_diverged_run_prints_valid_json_and_says_so(command):
    status, out, err = command("run", fragment({"learning_rate": 2}), "--steps", 1000, "--json")
    assert (status, json.loads(out, parse_constant=pytest.fail)["step"]) == (0, 322)
    assert "diverged" in err


def test_csv_data_is_standardised_and_the_command_says_what_it_did(command, tmp_path):
    (tmp_path / "pets.csv").write_text(PETS)
    (tmp_path / "net.json").write_text(
        '{"sizes": [2, 3], "start": [{"W": [[1, 0], [0, 1], [0, 0]], "b": [0, 0, 0]}]}'
    )
    arguments = "run", "net.json", "--data", "pets.csv", "--target", "kind", "--json"
    _, out, err = command(*arguments)
    given = np.array([[4, 25], [30, 60], [40, 170]])
    assert_close(
        np.array(json.loads(out)["outputs"])[:, :2], (given - given.mean(axis=0)) / given.std(axis=0)
    )
    assert "standardised" in err
    assert "1 row with a missing value" in err
    assert_close(np.array(json.loads(command(*arguments, "--no-standardise")[1])["outputs"])[:, :2], given)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "xorr"], "Did you mean “xor”"),
        (["run", "xor", "--steps", "-1"], "--steps"),
        (["run", "xor", "--steps", "1000000001"], "1,000,000,000"),
        (["run", "xor", "--data", "pets.csv", "--target", "kind"], "sizes has 1 output, but the data has 3"),
        (["run", "xor", "--data", "pets.csv"], "target column"),
        (["run", "xor", "--data", "none.csv", "--target", "y"], "none.csv: No such file"),
        (["run", "."], "directory"),
        (["fly"], "invalid choice"),
    ],
)
def test_a_refusal_is_one_line_on_standard_error_and_status_two(command, tmp_path, arguments, cause):
    (tmp_path / "pets.csv").write_text(PETS)
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_examples_lists_every_name(command):
    assert [line.split()[0] for line in command("examples")[1].splitlines()] == list(EXAMPLES)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(capsys, name):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert f"  backprop-lab {name}" in capsys.readouterr().out


def test_the_api_loads_steps_edits_and_reads_by_id():
    expected = reference("xor_standard")["step_0"]
    lab = backprop_lab.load({"inputs": np.array([[0, 0], [0, 1], [1, 0], [1, 1]])})
    assert_close(lab["delta1_2_k3"], expected["delta"][2][1])
    assert_close(flat(lab.step().parameters), flat(expected["after_1"]))
    lab["b2_1"] = 3
    assert (lab["step"], lab["b2_1"], lab.step(-1)["b2_1"]) == (1, 3, 0)
    with pytest.raises(backprop_lab.Refusal, match="computed"):
        lab["L"] = 0


@pytest.mark.parametrize("labels", ["no yes yes", "0 1 1"])
def test_a_softmax_output_gets_a_column_for_each_of_two_classes(tmp_path, labels):
    (tmp_path / "d.csv").write_text(
        "x,y\n" + "\n".join(f"{n},{label}" for n, label in enumerate(labels.split()))
    )
    lab = backprop_lab.load(
        {"output": "softmax", "loss": "cross_entropy"}, data=tmp_path / "d.csv", target="y"
    )
    assert lab.experiment.data.targets.tolist() == [[1, 0], [0, 1], [0, 1]]
