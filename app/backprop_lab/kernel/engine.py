"""Chooses an experiment's engine, by a fixed rule and never a timing, so that a run always gives the same bits."""

from backprop_lab.kernel.loader import IN_BROWSER
from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.engine import Engine
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.run import Run


def suits_numpy(experiment: Experiment) -> bool:
    """The measurements behind these figures are in docs/performance.md."""
    net = experiment.network
    work_a_row = net.parameter_count + 3 * net.sizes[0] + 4
    narrow = net.depth > 1 and net.sizes[0] < 8 and work_a_row < 128
    return (
        not IN_BROWSER  # where numpy has no fast matrix product
        and not narrow
        and experiment.batch_length * work_a_row >= 2**15 * net.depth
        and not net.twins(experiment.start)  # its products round each row differently, which would part them
    )


def engine_for(experiment: Experiment) -> Engine:
    if suits_numpy(experiment):
        from backprop_lab.kernel.numpy_engine import RecordedNumpyEngine

        return RecordedNumpyEngine(experiment)
    return KernelEngine(experiment)


def new_run(experiment: Experiment, before: Run | None = None) -> Run:
    """A run on the fastest engine. If only α and the start have changed since `before`, its engine may serve."""
    if (
        before
        and experiment.setting == before.experiment.setting
        and suits_numpy(experiment) == suits_numpy(before.experiment)
    ):
        return Run(experiment, lambda _: before.engine)
    return Run(experiment, engine_for)
