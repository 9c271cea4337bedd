"""Whether the profile's counters are those that Nsight Compute reads from a GPU."""

from ..context import Experiment
from . import report

EXPERIMENTS: dict[str, Experiment] = {"counters": report.against_hardware}
