"""The wall time to a winner among the points of a tiled matrix product, beside Kernel Tuner's."""

from ..context import Experiment
from . import matmul, sweep

EXPERIMENTS: dict[str, Experiment] = {
    "exhaustive": matmul.against_brute_force,
    "budget": matmul.against_strategies,
    "sweep": sweep.whole,
}
