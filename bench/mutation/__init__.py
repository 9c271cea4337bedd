"""Whether clplay fails the kernels that are wrong, and only those."""

from ..context import Experiment
from . import report

EXPERIMENTS: dict[str, Experiment] = {"mutants": report.wrong_mutants, "rewrites": report.right_rewrites}
