"""Whether the profile names a true cause where one variant is much slower than another."""

from ..context import Experiment
from . import report

EXPERIMENTS: dict[str, Experiment] = {"causes": report.true_causes}
