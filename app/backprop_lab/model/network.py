"""A network's shape, and where each weight and bias lies in its one flat vector of parameters, θ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from backprop_lab.model import limits
from backprop_lab.model.activations import HIDDEN, OUTPUTS, Activation
from backprop_lab.model.arrays import Array, Values, frozen
from backprop_lab.model.errors import Refusal
from backprop_lab.model.losses import CROSS_ENTROPY, LOSSES


class Layer(NamedTuple):
    W: Values  # (neurons, inputs)
    b: Values  # (neurons, 1)


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...] = (2, 2, 1)  # inputs, each hidden layer, outputs
    hidden_activation: str = "sigmoid"
    output: str = "linear"
    loss: str = "mse"

    def __post_init__(self) -> None:
        if len(self.sizes) < 2 or min(self.sizes) < 1:
            raise Refusal("sizes: give the inputs, any hidden layers and the outputs, each 1 or more.")
        limits.at_most(len(self.sizes) - 2, limits.HIDDEN_LAYERS, "hidden layers", "sizes")
        limits.at_most(self.sizes[0], limits.INPUTS, "inputs", "sizes")
        limits.at_most(max(self.sizes[1:-1], default=0), limits.NEURONS, "neurons in a layer", "sizes")
        limits.at_most(self.sizes[-1], limits.OUTPUTS, "outputs", "sizes")
        if not LOSSES[self.loss].squared and self.output not in CROSS_ENTROPY:
            raise Refusal(
                f"loss: cross-entropy takes the logarithm of a probability, which a {self.output} output "
                "is not. Use a sigmoid or softmax output, or a squared loss."
            )
        if self.output == "softmax" and self.sizes[-1] == 1:
            raise Refusal("output: softmax of a single output is always 1. Use sigmoid, or more outputs.")

    @property
    def depth(self) -> int:
        """The number of layers of weights, which is also the output layer's number."""
        return len(self.sizes) - 1

    def activation(self, layer: int) -> Activation:
        return OUTPUTS[self.output] if layer == self.depth else HIDDEN[self.hidden_activation]

    @cached_property
    def _offsets(self) -> tuple[int, ...]:
        return tuple(accumulate(((m + 1) * n for m, n in pairwise(self.sizes)), initial=0))

    @property
    def parameter_count(self) -> int:
        return self._offsets[-1]

    def index(self, layer: int, neuron: int, source: int) -> int:
        """The place in θ of the weight into a neuron from a source, or of its bias if that is 0."""
        m, n = self.sizes[layer - 1 : layer + 1]
        within = (neuron - 1) * m + source - 1 if source else n * m + neuron - 1
        return self._offsets[layer - 1] + within

    def layers(self, theta: Values) -> dict[int, Layer]:
        """Views of θ as layers 1, 2, …. Leading axes, if θ has any, are kept."""
        lead = theta.shape[:-1]
        return {
            number: Layer(
                theta[..., at : at + n * m].reshape(*lead, n, m),
                theta[..., at + n * m : at + n * m + n].reshape(*lead, n, 1),
            )
            for number, (at, (m, n)) in enumerate(zip(self._offsets, pairwise(self.sizes), strict=False), 1)
        }

    def twins(self, theta: Array) -> tuple[int, int, int] | None:
        """A layer and two of its hidden neurons that have the same weights in and out, and the same bias."""
        layers = self.layers(theta)
        for layer in range(1, self.depth):
            seen: dict[bytes, int] = {}
            for j, row in enumerate(np.hstack([*layers[layer], layers[layer + 1].W.T]) + 0.0, 1):
                if (first := seen.setdefault(row.tobytes(), j)) != j:
                    return layer, first, j
        return None

    @cached_property
    def is_weight(self) -> Array:
        """1 where θ holds a weight, and 0 where it holds a bias."""
        return flatten([Layer(np.ones((n, m)), np.zeros(n)) for m, n in pairwise(self.sizes)])


def flatten(layers: Sequence[tuple[Values, Values]]) -> Array:
    """θ from one (W, b) for each layer."""
    return frozen(np.concatenate([np.ravel(part) for layer in layers for part in layer]))
