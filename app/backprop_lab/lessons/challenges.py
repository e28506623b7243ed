"""Challenges, which check themselves from the live state."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from backprop_lab.lessons.challenge_rules import Challenge, solved_by, typed_over
from backprop_lab.lessons.further_challenges import FURTHER
from backprop_lab.lessons.presets import PRESETS
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.quantities import Quantity
from backprop_lab.model.record import Record
from backprop_lab.model.run import Run

ANSWER_TOLERANCE = 0.0015  # three decimal places, with room for rounding on the way


@dataclass(frozen=True)
class Attempt:
    """A pinned challenge. It is intact until something other than Reset or typing replaces its set-up."""

    name: str
    number: int = 0  # of tries before this one
    intact: bool = True
    revealed: bool = False

    @property
    def challenge(self) -> Challenge:
        return CHALLENGES[self.name]

    @property
    def question(self) -> Quantity | None:
        questions = self.challenge.questions
        return questions[self.number % len(questions)] if questions else None

    def covers(self, q: Quantity) -> bool:
        """Whether showing this number would give the answer away."""
        asked = self.question
        if not asked or self.revealed or not self.intact:
            return False
        if asked.k:
            return q.k == asked.k and q.kind not in ("x", "y")
        return q.kind in ("term", "gradient", "new") and q[1:4] == asked[1:4]


def obstacle(attempt: Attempt, run: Run) -> str:
    """Why this attempt can no longer count, if it cannot."""
    challenge = attempt.challenge
    experiment = run.experiment
    if challenge.varied:
        set_up = challenge.varied(experiment)
        intact = set_up.setting | {"data": experiment.data} == experiment.setting
    else:
        set_up = challenge.set_up()
        intact = attempt.intact and experiment.network == set_up.network
    if not (intact and experiment.data.same_as(set_up.data)):
        return "This challenge counts only from its own set-up, which has been replaced."
    if challenge.typed is not None and len(typed_over(run, set_up)) > challenge.typed:
        most = {0: "Typed weights do not win this challenge.", 1: "Only one number may be changed."}
        return most.get(challenge.typed, f"Only {challenge.typed} numbers may be changed.")
    if attempt.question and (
        attempt.revealed or run.end.step or run.experiment.learning_rate != set_up.learning_rate
    ):
        return (
            "The answer has been shown, or the set-up has changed. Setting up again asks for another number."
        )
    return ""


def is_won(attempt: Attempt, run: Run, record: Record) -> bool:
    return not obstacle(attempt, run) and attempt.challenge.won(run, record)


def is_answered(attempt: Attempt, run: Run, record: Record, answer: float) -> bool:
    question = attempt.question
    return (
        question is not None
        and not obstacle(attempt, run)
        and abs(answer - record[question]) <= ANSWER_TOLERANCE
    )


def _from(preset: str) -> Callable[[], Experiment]:
    return lambda: replace(Experiment(), start=PRESETS[preset].start(Experiment()))


def _freed(run: Run, record: Record) -> bool:
    """Whether training has parted the twins in some parameter that the learner did not touch."""
    typed, theta, index = typed_over(run, _from("equal")()), record.state.theta, run.experiment.network.index
    pairs = [(index(1, 1, i), index(1, 2, i)) for i in (0, 1, 2)] + [(index(2, 1, 1), index(2, 1, 2))]
    return bool(typed) and any(abs(theta[a] - theta[b]) > 1e-3 for a, b in pairs if typed.isdisjoint((a, b)))


CHALLENGES = {
    "forward": Challenge(
        "Compute one ŷ by hand",
        "Work out {question} from the weights, to three decimal places.",
        "For each hidden neuron, find z = w₁x₁ + w₂x₂ + b and then a = 1 / (1 + exp(−z)). The output weighs those "
        "two a's in the same way, with no sigmoid.",
        "That is the whole forward pass: weighted sums and a squashing function, layer by layer.",
        _from("lopsided"),
        questions=tuple(Quantity("yhat", 0, 1, 0, k) for k in (3, 2, 4, 1)),
    ),
    "update": Challenge(
        "Compute one updated weight by hand",
        "Work out {question}, its value after one step, to three decimal places.",
        "In the first table, multiply each example's e by the a that this weight carries. Add the four products and "
        "take half: that is the gradient. Then subtract α times it from the weight.",
        "Every weight moves in the same way: by −α times its own gradient, which is added up over the examples.",
        _from("lopsided"),
        questions=(Quantity("new", 2, 1, 1), Quantity("new", 2, 1, 2)),
    ),
    "plateau": Challenge(
        "Get past the plateau",
        "Train from the standard start until L < 0.01.",
        "The loss looks stuck near 0.25, but the weights are still creeping. Keep going.",
        "On the plateau the network answers about ½ to everything, and the examples' pulls nearly cancel. What is left "
        "slowly grows the hidden weights, until the sigmoids bend enough to tell the corners apart.",
        Experiment,
        lambda run, record: solved_by(run, record) < float("inf"),
    ),
    "quick": Challenge(
        "Solve it within 500 steps",
        "From the standard start, reach L < 0.01 by step 500. You may change only α.",
        "At α = 0.1 it takes 2,743 steps. Try a few times that, but stay below 1.",
        "On a plateau the direction hardly changes, so longer steps simply cross it sooner, until they are long "
        "enough to overshoot.",
        Experiment,
        lambda run, record: solved_by(run, record) <= 500,
        steps=500,
    ),
    "diverge": Challenge(
        "Make training diverge",
        "Change only α, and train until the numbers overflow.",
        "α = 1 only flips the output from side to side. Go further.",
        "A step that is too long lands on the far side of the valley, higher than it began. The gradient there is "
        "steeper, so the next step is longer still.",
        Experiment,
        lambda run, record: run.diverged,
    ),
    "twins": Challenge(
        "See equal weights stay equal",
        "All nine parameters start at 0.5. Train for at least 1,000 steps, and compare the two hidden neurons.",
        "Press +1000, and look at the two rows of the first weight matrix.",
        "Equal neurons compute the same a and get the same δ, so they make the same update, for ever. "
        "The network has in effect one hidden neuron, and one is not enough for XOR.",
        _from("equal"),
        lambda run, record: (
            run.step >= 1000
            and run.now.state.alpha > 0
            and bool(run.experiment.network.twins(record.state.theta))
        ),
        steps=1000,
    ),
    "free": Challenge(
        "Free the twins with one number",
        "Type over one of the nine equal parameters, and train until the hidden neurons grow apart by themselves.",
        "Any number that belongs to only one of the two neurons will do. The output's bias belongs to both.",
        "One difference gives the neurons different gradients, and training widens the gap. This is why networks "
        "start from random weights.",
        _from("equal"),
        _freed,
        typed=1,
    ),
    "build": Challenge(
        "Build XOR with no training",
        "Every parameter is 0. Type weights and biases that get all four examples correct at step 0.",
        "XOR is “OR, but not AND”. Large weights, such as 10, make a sigmoid act as a switch, and its bias sets how many "
        "inputs turn it on.",
        "Two lines fence off a band, and the output tells inside from outside. Training is only a way to find such "
        "numbers without thinking.",
        _from("zero"),
        lambda run, record: run.step == 0 and record.correct == 4,
        typed=None,
    ),
    **FURTHER,
}
