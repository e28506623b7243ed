"""What `serve` does with a request for a figure."""

import json

import pytest

from backprop_lab import Refusal, load
from backprop_lab.figures.endpoint import render
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.formats.run_file import run_content


def request(steps=600, **keys):
    return json.dumps({"experiment": run_content(load("xor").step(steps).run), **keys}).encode()


@pytest.fixture
def long_run(monkeypatch):
    """A run that claims 512 × 2²⁰ steps. Any training fails the test."""
    content = run_content(load("xor").step(512).run)
    content["run"]["step"] = 512 * 2**20
    monkeypatch.setattr(KernelEngine, "train", lambda *_: pytest.fail("it trained"))
    return content


def test_a_request_gets_its_figure_and_media_type():
    figure, kind = render(request(kind="network", format="svg", example=3))
    assert kind == "image/svg+xml"
    assert b"Network at step 600, example 3" in figure


def test_a_still_figure_of_a_long_run_needs_no_training(long_run):
    figure, _ = render(json.dumps({"experiment": long_run, "format": "svg"}).encode())
    assert b"step 536,870,912" in figure


@pytest.mark.parametrize("keys", [{"kind": "strip"}, {"format": "gif"}])
def test_a_long_run_is_not_replayed(long_run, keys):
    with pytest.raises(Refusal, match="too long to replay"):
        render(json.dumps({"experiment": long_run, **keys}).encode())


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"{", "not valid JSON"),
        (b"[]", "JSON object"),
        (b"{}", "experiment: this key is needed"),
        (b'{"experiment": "xor.json"}', "JSON object"),
        (b'{"experiment": {}, "steps": 5}', "Unknown key"),
        (b'{"experiment": {}, "format": "eps"}', "format"),
        (b'{"experiment": {}, "example": 9}', "example"),
        (b'{"experiment": {}, "kind": "strip", "format": "gif"}', "strip"),
        (b'{"experiment": {"sizes": [2, 33, 1]}}', "limit is 32"),
        (b'{"experiment": {"sizes": [2, 1]}, "kind": "hidden"}', "no hidden layer"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(body, reason):
    with pytest.raises(Refusal, match=reason):
        render(body)
