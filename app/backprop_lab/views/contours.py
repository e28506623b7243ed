"""Contours of values on a grid, by contourpy, which is also matplotlib's contour engine."""

from itertools import pairwise
from typing import Any

import numpy as np

from backprop_lab.model.arrays import Array

_HUGE = 1e300


class Field:
    def __init__(self, x: Array, y: Array, values: Array) -> None:
        """`values` is (len(y), len(x)), or x and y have its shape. What is not finite counts as huge."""
        from contourpy import contour_generator  # not before the page is live: step 0 comes ready drawn

        values = np.fmax(np.fmin(values, _HUGE), -_HUGE)
        self.lowest, self.highest = float(values.min()), float(values.max())
        self._generator: Any = contour_generator(
            x, y, values, line_type="Separate", fill_type="ChunkCombinedOffset"
        )

    def lines(self, level: float) -> list[Array]:
        return list(self._generator.lines(level)) if self.lowest < level < self.highest else []

    def above(self, level: float) -> list[Array]:
        return self._between(level, 2 * _HUGE) if self.highest > level else []

    def below(self, level: float) -> list[Array]:
        return self._between(-2 * _HUGE, level) if self.lowest < level else []

    def _between(self, low: float, high: float) -> list[Array]:
        (points,), (offsets,) = self._generator.filled(low, high)
        edges = [] if points is None else offsets.tolist()
        return [points[first:last] for first, last in pairwise(edges)]
