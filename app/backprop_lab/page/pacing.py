"""How a frame is shared between training and drawing. Timing decides only when things are shown, never a result."""

from backprop_lab.model.experiment import Experiment

LEAST, MOST = 0.007, 0.013  # seconds of training in a frame
LATE = 0.0195  # a frame that took longer than this has missed its turn
SLOW, SLOW_WITH_TABLES = 0.011, 0.03  # a drawing that takes longer than this is not made every frame
MOST_HASTE = 7
TABLES = 0.12  # the least seconds between drawings of the panel during a quick run; nobody reads faster

# What changes as an experiment grows past each of these sizes:
SMALL = 18  # Pause is answered first, and the numbers are drawn after that
MIDDLING = 200  # at Fastest, some frames are not drawn; a run is saved only when it stops
LARGE = 2000  # a quick run's tables are dimmed, and drawn when it stops


def size_of(experiment: Experiment) -> float:
    """What it costs to show and to save, in parameters."""
    return experiment.network.parameter_count + min(len(experiment.data) / 16, MIDDLING)


def haste(experiment: Experiment) -> float:
    """At Fastest, how many times a drawing's own cost to train for before the next one."""
    size = size_of(experiment)
    if size > SMALL and experiment.batch_length < 4:  # the slowest kind of training, row for row
        size += MIDDLING
    return min(MOST_HASTE, size / 100) if size > MIDDLING else 0


class Pacing:
    def __init__(self) -> None:
        self.seconds = 0.008
        self._drew_tables = False
        self._last_frame = self._next_drawing = self._next_tables = self._began_showing = 0.0

    def frame(self, now: float) -> None:
        """Training gets as much of each frame as still leaves the frames on time."""
        interval, self._last_frame = now - self._last_frame, now
        if self._drew_tables:  # they get about a tenth of the time, however large they are
            self._drew_tables, self._next_tables = False, now + min(1, max(TABLES, 10 * (interval - 0.016)))
            return
        self.seconds = min(MOST, max(LEAST, self.seconds + (-0.0004 if interval > LATE else 0.0001)))

    def may_draw(self, now: float) -> bool:
        return now >= self._next_drawing

    def tables_due(self, now: float) -> bool:
        self._drew_tables = now >= self._next_tables
        return self._drew_tables

    def showing(self, now: float) -> None:
        """Work on the next drawing has begun, or goes on."""
        self._began_showing = self._began_showing or now

    def shown(self, now: float, haste: float) -> None:
        """Training now gets `haste` times as long to itself, or the most if the drawing was slow."""
        cost, self._began_showing = now - self._began_showing, 0.0
        slow = cost > (SLOW_WITH_TABLES if self._drew_tables else SLOW)
        self._next_drawing = now + cost * (MOST_HASTE if slow else haste)
