"""Steps worked out in one call, before they are asked for one by one."""

import numpy as np

from backprop_lab.model.arrays import Array, Rows
from backprop_lab.model.engine import Engine, Trail
from backprop_lab.model.jobs import Job, finish
from backprop_lab.model.training import State, Sums

MOST_STEPS, MOST_VALUES = 1024, 2**17  # in one look, and of θ over all its steps


class Lookahead:
    """An engine that answers from the steps that it has looked at, and hands anything else to another."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.burst = engine, engine.burst
        self._trail: Trail = []
        self._losses = np.empty(0)

    def _place(self, state: State) -> int | None:
        """Going by identity, so a state that has been edited is not found."""
        place = state.step - self._trail[0][0].step if self._trail else -1
        return place if 0 <= place < len(self._trail) and self._trail[place][0] is state else None

    def seen(self, state: State, steps: int) -> State | None:
        """The state this many steps on, if it has been looked at."""
        place = self._place(state)
        return None if place is None or place + steps >= len(self._trail) else self._trail[place + steps][0]

    def look(self, state: State, stride: int) -> None:
        """Work out steps from here, unless they overflow: twice as many as last time, if those were used up."""
        used_up = self._trail and 0 < state.step - self._trail[-1][0].step <= 2 * stride
        steps = min(
            2 * len(self._trail) if used_up else stride,
            self.burst,
            MOST_STEPS,
            MOST_VALUES // len(state.theta),
        )
        trail: Trail = []
        end, self._losses = finish(self.engine.train(state, steps, trail))
        trail[0], trail[-1] = (state, trail[0][1]), (end, trail[-1][1])
        self._trail = trail if np.isfinite(self._losses).all() and end.is_finite() else []

    def train(self, state: State, steps: int, trail: Trail | None = None) -> Job[tuple[State, Array]]:
        first = self._place(state)
        if first is None:
            return (yield from self.engine.train(state, steps, trail))
        if (stop := first + steps + 1) <= len(self._trail):
            if trail is not None:
                trail += self._trail[first:stop]
            return self._trail[stop - 1][0], self._losses[first:stop]
        if trail is not None:
            trail += self._trail[first:-1]
        end, later = yield from self.engine.train(self._trail[-1][0], stop - len(self._trail), trail)
        return end, np.concatenate((self._losses[first:-1], later))

    def survey(self, theta: Array, rows: Rows) -> Job[Sums]:
        return self.engine.survey(theta, rows)
