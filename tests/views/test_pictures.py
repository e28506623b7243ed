import re
from dataclasses import replace

import numpy as np
import pytest

from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.lessons.examples import EXAMPLES
from backprop_lab.lessons.presets import HAND_BUILT
from backprop_lab.model.datasets import cloud
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.jobs import finish
from backprop_lab.model.network import Network, flatten
from backprop_lab.model.record import record_of
from backprop_lab.views.decision_map import decision_map, probe_reading
from backprop_lab.views.description import describe_curve, describe_map, describe_network
from backprop_lab.views.diagram import diagram
from backprop_lab.views.gradient_sizes import gradient_scene, gradient_sizes
from backprop_lab.views.lines import Display
from backprop_lab.views.loss_curve import loss_curve
from backprop_lab.views.neuron_maps import neuron_gallery
from backprop_lab.views.plane import Slice, plane_of
from backprop_lab.views.scene import Label
from backprop_lab.views.styles import region
from backprop_lab.views.svg import point_in_scene, svg
from tests.support.cases import assert_close, random_experiment, run_to


def named(scene, name):
    return [part for mark in scene.marks if name in getattr(mark, "name", "").split() for part in mark[0]]


def mapped(experiment, steps=0):
    record = record_of(experiment, run_to(experiment, steps, KernelEngine).now.state)
    return record, decision_map(record, plane_of(experiment))


def encloses(rings, x, y):
    """By counting the edges that a ray from the point crosses."""
    crossings = 0
    for ring in rings:
        for (x1, y1), (x2, y2) in zip(ring.tolist(), ring[1:].tolist(), strict=False):
            crossings += (y1 > y) != (y2 > y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1)
    return crossings % 2 == 1


def test_the_boundary_lies_where_the_output_is_a_half_with_each_target_on_its_own_side():
    record, scene = mapped(Experiment(), 5000)
    assert (scene.x[:2], scene.y[:2]) == ((-0.5, 1.5), (-0.5, 1.5))
    assert len(named(scene, "boundary")) == 2
    assert np.abs(record.outputs(np.concatenate(named(scene, "boundary"))) - 0.5).max() < 0.002
    for x1, x2 in ((0, 0), (0, 1), (1, 0), (1, 1)):
        assert (
            encloses(named(scene, "above"), x1, x2) == (x1 != x2) != encloses(named(scene, "below"), x1, x2)
        )
    assert sorted(point.tolist() for point in named(scene, "target-1")) == [[0, 1], [1, 0]]


def test_switch_lines_lie_where_z_is_zero():
    _, scene = mapped(Experiment(start=HAND_BUILT))
    assert_close(named(scene, "switch-1")[0].sum(axis=1), [0.5, 0.5])
    assert_close(named(scene, "switch-2")[0].sum(axis=1), [1.5, 1.5])


@pytest.mark.parametrize(
    ("W", "b", "remark"),
    [
        ([[1, 1], [-2, -2]], [0.5, -1], "z₂ = 0 coincides with z₁ = 0"),
        ([[1, 0], [1, 1]], [0, 9], "z₂ = 0 is outside the map"),
        ([[0, 0], [1, 1]], [1, 0], "z₁ = 0 does not exist"),
    ],
)
def test_the_legend_says_why_a_switch_line_is_missing(W, b, remark):
    _, scene = mapped(Experiment(start=flatten([(W, b), ([[1, 1]], [0])])))
    assert remark in [key.text for key in scene.legend]


def test_an_output_of_a_half_everywhere_draws_no_boundary():
    _, scene = mapped(Experiment(start=flatten([([[1, 0], [0, 1]], [0, 0]), ([[1e-10, -1e-10]], [0.5])])))
    assert named(scene, "boundary") == named(scene, "above") == named(scene, "below") == []
    assert any("undecided" in key.text for key in scene.legend)


def test_each_class_has_its_own_region_and_pattern():
    record, scene = mapped(EXAMPLES["softmax"].experiment(), 1000)
    for (x, y), outputs in zip(
        record.experiment.x[:9].tolist(), record.outputs(record.experiment.x[:9]), strict=True
    ):
        assert [encloses(named(scene, f"class-{c}"), x, y) for c in (1, 2, 3)] == (
            outputs == outputs.max()
        ).tolist()
    assert len({key.style.hatch for key in scene.legend if key.text.startswith("reads as")}) == 3


def test_one_input_gets_a_fitted_curve():
    record, scene = mapped(Experiment().redrawn(network=Network((1, 4, 1)), data=cloud("wave", 20)), 10)
    (curve,) = named(scene, "fit")
    assert_close(curve[:, 1:], record.outputs(curve[:, :1]))


def test_a_slice_holds_the_other_inputs_still_and_says_where():
    experiment = EXAMPLES["parity"].experiment()
    record, plane = record_of(experiment), plane_of(experiment, Slice(3, 1, held=((2, 1.0),)))
    assert decision_map(record, plane).legend[0].text == "A slice at x₂ = 1"
    assert f"{record['yhat_1_k4']:.4f}" in probe_reading(
        record, plane, (1, 0), Display()
    )  # example 4 is (0, 1, 1)


def test_the_diagram_shows_every_weight_bias_activation_and_delta():
    record = record_of(Experiment())
    labels = {
        mark.ref.id: mark.text for mark in diagram(record, 4).marks if isinstance(mark, Label) and mark.ref
    }
    assert len(labels) == 9 + 5 + 3
    assert (labels["W1_1_1"], labels["a1_2_k4"], labels["delta1_1_k4"]) == ("1.000", "0.731", "δ = 0.287")


def test_the_curve_keeps_a_spike_and_marks_the_edit_that_caused_it():
    run = run_to(Experiment(), 100_001, KernelEngine)
    run.edit(8, 5.0)
    spike = record_of(run.experiment, run.now.state).loss
    finish(run.go_to(1_000_000))
    scene = loss_curve(run, record_of(run.experiment, run.now.state))
    (outline,) = named(scene, "curve")
    assert outline[:, 1].max() == pytest.approx(spike)
    assert (outline[:, 0].min(), outline[:, 0].max()) == (0, 1_000_000)
    assert named(scene, "edit")[0][0, 0] == 100_001


def test_a_pointer_in_the_middle_of_the_map_is_at_its_middle():
    _, scene = mapped(Experiment())
    frame = re.search('data-frame="([^"]*)"', svg(scene, "map"))[1]
    left, top, right, bottom = scene.margins
    middle = (left + scene.width - right) / 2 / scene.width, (top + scene.height - bottom) / 2 / scene.width
    assert_close(point_in_scene(frame, *middle), [0.5, 0.5])


def test_gradients_vanish_in_the_deep_sigmoid_example_but_not_with_relu():
    sigmoid, relu = (
        gradient_sizes(record_of(EXAMPLES[name].experiment())) for name in ("deep-sigmoid", "deep-relu")
    )
    assert sigmoid[-1] / sigmoid[0] > 2000
    assert relu[-1] / relu[0] < 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_no_picture_or_description_shows_nan_even_at_the_edge_of_overflow(seed):
    experiment = replace(random_experiment(seed), learning_rate=[0.1, 1e3, 1e100][seed % 3])
    run = run_to(experiment, 400, KernelEngine)
    record, plane, display = record_of(experiment, run.now.state), plane_of(experiment), Display()
    scenes = [
        decision_map(record, plane),
        diagram(record, 1, maps=plane),
        loss_curve(run, record),
        loss_curve(run, record, log=True),
    ]
    scenes += [gradient_scene({"now": gradient_sizes(record)})]
    scenes += [neuron_gallery(record, plane, 420, 296)] if experiment.network.depth > 1 else []
    words = (
        describe_map(record, plane, display),
        describe_network(record, 1, display),
        describe_curve(run, record, display),
    )
    for text in (*(svg(scene, "any") for scene in scenes), *words):
        assert not re.search(r"(?i)\b(nan|inf)\b", text)


def test_even_sixteen_classes_each_have_a_pattern_of_their_own():
    assert len({region(label).hatch for label in range(16)}) == 16
