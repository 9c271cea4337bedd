"""The wall time to a winner among the points of a tiled matrix product, beside Kernel Tuner's."""

from . import matmul

EXPERIMENTS = {"exhaustive": matmul.against_brute_force, "budget": matmul.against_strategies}
