"""Kernels whose time is in proportion to their rounds: each step waits for the one before."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_int
from dataclasses import dataclass

import numpy as np

from .opencl import Handle, Host


@dataclass(frozen=True)
class Chain:
    items: int
    group: int
    rounds: int

    def source(self, salt: int, rounds: Sequence[int], comment: str = "") -> str:
        """One kernel for each count of rounds. The chain converges, so all give the same output."""
        header = f"""\
// {comment}
//@ global {self.items}
//@ local {self.group}
//@ arg out[{self.items}]
//@ compare
"""
        return header + "".join(self._kernel(index, salt, count) for index, count in enumerate(rounds))

    @contextmanager
    def build(self, host: Host, salt: int) -> Iterator[Handle]:
        source = self.source(salt, [self.rounds])
        with (
            host.buffer(np.zeros(self.items, np.float32)) as out,
            host.kernel(source, "", "chain0", out, c_int(self.rounds)) as kernel,
        ):
            yield kernel

    @staticmethod
    def _kernel(index: int, salt: int, rounds: int) -> str:
        return f"""
//@ kernel chain{index}
//@ arg rounds = {rounds}
kernel void chain{index}(global float *out, int rounds) {{
    float x = get_global_id(0) + {salt};
    for (int round = 0; round < rounds; round++) x = x * 0.5f + 1.0f;
    out[get_global_id(0)] = x;
}}
"""


def sized_for(is_cpu: bool) -> Chain:
    """A few hundred microseconds on two cores, and on a large GPU."""
    return Chain(512, 32, 400) if is_cpu else Chain(1 << 20, 256, 10_000)
