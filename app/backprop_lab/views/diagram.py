"""The network diagram: each weight's value, sign and size, and one example's activations and δs."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from math import tanh

import numpy as np

from backprop_lab.model.arrays import Array
from backprop_lab.model.network import Network
from backprop_lab.model.quantities import Quantity, activation
from backprop_lab.model.record import Record
from backprop_lab.views import styles
from backprop_lab.views.lines import COVERED, Display
from backprop_lab.views.neuron_maps import ACTIVE, map_tiles
from backprop_lab.views.numbers import scientific, show, subscript, trimmed
from backprop_lab.views.plane import Plane
from backprop_lab.views.scene import Axis, Key, Label, Lines, Mark, Points, Scene
from backprop_lab.views.styles import Style

WIDTH, HEIGHT = 420, 296
MOST_NEURONS = 8  # drawn in a layer
_POSITIVE, _NEGATIVE = Style("blue", 2), Style("red", 2, (5, 5))


@dataclass(frozen=True, eq=False)
class Layout:
    places: list[Array]  # for each layer, its drawn neurons' centres, with y downwards
    radius: float
    labelled: bool  # whether there is room for every number
    edges: Array  # (weights, 2 ends, 2)
    edge_indices: np.ndarray  # those weights' places in θ
    weights: list[Quantity]


@lru_cache(maxsize=4)
def layout(net: Network) -> Layout:
    drawn = [min(size, MOST_NEURONS) for size in net.sizes]
    labelled = net.depth <= 3 and max(drawn) <= 3
    side, span = (36, HEIGHT - 16) if labelled else (24, HEIGHT - 44)
    places = [
        np.column_stack([np.full(count, x), 18 + span * (np.arange(count) + 0.5) / count])
        for count, x in zip(drawn, np.linspace(side, WIDTH - side - 8 * labelled, len(drawn)), strict=True)
    ]
    radius = (
        (23 if max(drawn) <= 2 and net.depth <= 2 else 19)
        if labelled
        else min(17, 0.41 * span / max(drawn), 130 / net.depth)
    )
    weights = [
        Quantity("value", layer, j + 1, i + 1)
        for layer in range(1, net.depth + 1)
        for j, i in product(range(drawn[layer]), range(drawn[layer - 1]))
    ]
    edges = np.array([[places[q.layer - 1][q.i - 1], places[q.layer][q.j - 1]] for q in weights])
    along = edges[:, 1] - edges[:, 0]
    along *= radius / np.hypot(*along.T)[:, None]
    edges += np.stack([along, -along], axis=1)  # they stop at the neurons' rims
    return Layout(places, radius, labelled, edges, np.array([net.index(*q[1:4]) for q in weights]), weights)


def _short(record: Record, q: Quantity, display: Display, places: int = 3) -> str:
    if display.covered(q):
        return COVERED
    value = record[q]
    if 1000 <= abs(value) < float("inf") or (places < 3 and 0 < abs(value) < 10.0**-places):
        return scientific(value, 0)
    return trimmed(value, places) if q.kind == "x" else show(value, places if abs(value) < 10 else 1)


def diagram(
    record: Record,
    k: int = 1,
    display: Display = Display(),  # noqa: B008
    lit: Collection[Quantity] = (),
    maps: Plane | None = None,
) -> Scene:
    """`lit` quantities are highlighted. With `maps`, each hidden neuron shows its activation over that plane."""
    net = record.experiment.network
    shape = layout(net)
    if net.depth == 1:
        maps = None
    marks = [*_highlights(net, shape, lit), *_edges(record, shape), *_neurons(net, shape, maps is not None)]
    if maps:
        marks += map_tiles(record, maps, np.concatenate(shape.places[1:-1]), shape.radius, MOST_NEURONS)
    marks += (
        _numbers(record, shape, k, display, maps is not None)
        if shape.labelled
        else _ends(record, shape, k, display)
    )
    keys = [
        Key(Lines, _POSITIVE, "positive"),
        Key(Lines, _NEGATIVE, "negative"),
        Key(None, None, "thicker is larger"),
    ]
    if maps:
        keys.append(ACTIVE)
    return Scene("Network diagram", Axis(0, WIDTH), Axis(HEIGHT, 0), marks, keys, WIDTH, HEIGHT, (0, 0, 0, 0))


@lru_cache(maxsize=128)
def _edge_style(level: int, labelled: bool) -> Style:
    width = (0.8 + 0.45 * abs(level)) if labelled else (0.3 + 0.45 * abs(level))
    if not level:
        return Style("muted", 0.7, opacity=0.6)
    dash = (4 + width / 2, 3 + 1.2 * width) if level < 0 else ()
    return Style(
        "red" if level < 0 else "blue", width, dash, opacity=0.9 if labelled else 0.25 + 0.12 * abs(level)
    )


def _edges(record: Record, shape: Layout) -> list[Mark]:
    """A small network keeps a path for each weight, so that a step only restyles them.

    In a large one, weights of about the same size share a path, which keeps it quick to draw.
    """
    steps, groups = 12 if shape.labelled else 5, defaultdict(list)
    for place, weight in enumerate(record.state.theta[shape.edge_indices].tolist()):
        level = min(steps, int(steps * tanh(abs(weight) / 3)) + 1) if weight else 0
        groups[place * shape.labelled, level if weight > 0 else -level].append(shape.edges[place])
    return [Lines(groups[key], _edge_style(key[1], shape.labelled), "weights") for key in sorted(groups)]


@lru_cache(maxsize=4)
def _neurons(net: Network, shape: Layout, maps: bool) -> list[Mark]:
    circle, marks = Style("ink", 1.2, fill="paper", size=2 * shape.radius), list[Mark]()
    for layer, (places, size) in enumerate(zip(shape.places, net.sizes, strict=True)):
        hidden = 0 < layer < net.depth
        marks.append(
            Points(places, replace(circle, shape="square", fill=None) if maps and hidden else circle)
        )
        name = net.activation(layer).label.lower().replace("relu", "ReLU") if layer else "inputs"
        if net.depth > 5 and hidden:
            name = f"[{layer}]"
        marks.append(Label(places[0, 0], 8, name, colour="muted", size=11, halo=False))
        if size > len(places):
            marks.append(Label(places[0, 0], HEIGHT - 16, f"+{size - len(places)}", colour="muted", size=11))
    return marks


def _highlights(net: Network, shape: Layout, lit: Collection[Quantity]) -> list[Mark]:
    edges, rings = [], []
    for q in lit:
        layer = q.layer or (0 if q.kind == "x" else net.depth)
        if q.i and (weight := q.as_kind("value")) in shape.weights:
            edges.append(shape.edges[shape.weights.index(weight)])
        elif not q.i and 0 < q.j <= len(shape.places[layer]):
            rings.append(shape.places[layer][q.j - 1])
    ring = replace(styles.HIGHLIGHT, size=2 * shape.radius + 4)
    return [Lines(edges, styles.HIGHLIGHT, "lit"), Points(np.array(rings).reshape(-1, 2), ring, "lit")]


def _numbers(record: Record, shape: Layout, k: int, display: Display, maps: bool) -> list[Mark]:
    net, radius, marks = record.experiment.network, shape.radius, list[Mark]()
    size = 12 if radius > 20 else 10.5
    plates = []
    for q, (start, end) in zip(shape.weights, shape.edges.tolist(), strict=True):
        # Crossing edges meet in the middle, so numbers keep towards the neuron that they lead into.
        fans = net.sizes[q.layer - 1 : q.layer + 1]
        share = 0.5 if min(fans) == 1 else 0.69 if max(fans) == 2 else 0.78
        x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
        text, colour = (
            _short(record, q, display),
            "red" if record[q] < 0 else "blue" if record[q] > 0 else "muted",
        )
        reach = 0.28 * size * len(text) - 4
        plates.append(np.array([[x - reach, y], [x + reach, y]]))
        marks.append(Label(x, y, text, colour=colour, size=size, halo=False, ref=q))
    marks.insert(0, Lines(plates, Style("paper", size + 3)))
    for layer, places in enumerate(shape.places):
        for j, (x, y) in enumerate(places.tolist(), 1):
            a, bias, delta = (
                activation(net, layer, j, k),
                Quantity("value", layer, j),
                Quantity("delta", layer, j, 0, k),
            )
            name = {"x": "x", "yhat": "ŷ"}.get(a.kind, "a") + (subscript(j) if net.sizes[layer] > 1 else "")
            on_map = maps and a.kind == "a"
            marks.append(Label(x, y, name, 0, -0.38 * radius, colour="muted", size=size - 1, halo=on_map))
            marks.append(
                Label(x, y, _short(record, a, display), 0, 0.25 * radius, size=size, halo=on_map, ref=a)
            )
            if layer:
                marks.append(
                    Label(x, y, f"b = {_short(record, bias, display)}", 0, -radius - 9, size=size, ref=bias)
                )
                marks.append(
                    Label(
                        x,
                        y,
                        f"δ = {_short(record, delta, display)}",
                        0,
                        radius + 10,
                        colour="purple",
                        size=size,
                        ref=delta,
                    )
                )
    return marks


def _ends(record: Record, shape: Layout, k: int, display: Display) -> list[Mark]:
    """Where there is no room for every number, the inputs and outputs at least."""
    net = record.experiment.network
    ends = [
        (activation(net, layer, j, k), place)
        for layer in (0, net.depth)
        for j, place in enumerate(shape.places[layer].tolist(), 1)
    ]
    return [
        Label(x, y, _short(record, q, display, 2), size=min(11, 0.7 * shape.radius), halo=False, ref=q)
        for q, (x, y) in ends
    ]
