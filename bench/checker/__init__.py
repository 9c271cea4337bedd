"""What the checker finds and how soon, beside Oclgrind, and how long the debugger takes to say why."""

from ..context import Experiment
from . import score, speed, why

EXPERIMENTS: dict[str, Experiment] = {
    "score": score.builtin,
    "oclgrind": score.of_oclgrind,
    "why": why.delays,
    "samples": speed.on_samples,
}
