"""Whether clplay's times and verdicts can be believed."""

from ..context import Experiment
from . import accuracy, identical, sensitivity

EXPERIMENTS: dict[str, Experiment] = {
    "quiet": identical.quiet,
    "loaded": identical.loaded,
    "difference": sensitivity.true_difference,
    "median": accuracy.median_time,
    "peak": accuracy.peak,
}
