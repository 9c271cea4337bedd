"""What the checker finds and how soon, beside Oclgrind, and how long the debugger takes to answer."""

from ..context import Experiment
from . import score, speed, steps, why

EXPERIMENTS: dict[str, Experiment] = {
    "score": score.builtin,
    "oclgrind": score.of_oclgrind,
    "why": why.delays,
    "steps": steps.keys,
    "samples": speed.on_samples,
}
