"""The rule by which an output is right or wrong. It shares nothing with clplay's tolerances."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Buffers = dict[str, Array]

ROUNDOFF = 2.0**-24
# A device may flush anything smaller to zero.
SMALLEST_NORMAL = 2.0**-126
# An output is right within its slack, and wrong beyond this many times that.
CLEARLY = 10


@dataclass(frozen=True)
class Want:
    values: Array
    # The most that rounding can move each value.
    slack: Array | float = 0.0
    # Takes the variant's buffers and gives what is compared, where that is not simply the buffer.
    seen: Callable[[Buffers], Array] | None = None

    def error(self, got: Array) -> float:
        """The worst error, in slacks. A value never written holds clplay's marker, and so is far off."""
        with np.errstate(all="ignore"):
            off = np.abs(got.astype(np.float64).ravel() - self.values.ravel())
            slacks = np.where(off == 0, 0, off / np.ravel(self.slack))
        return float(np.where(np.isnan(slacks), np.inf, slacks).max())


def rounded(values: Array, magnitude: Array, roundings: float) -> Want:
    """The worst case for a float sum in any order, where `magnitude` adds up the sizes of its terms."""
    return Want(values, roundings * (ROUNDOFF * magnitude + SMALLEST_NORMAL))


def worst_error(wanted: dict[str, Want], buffers: Buffers) -> float:
    return max(
        want.error(want.seen(buffers) if want.seen else buffers[name]) for name, want in wanted.items()
    )
