"""The job that clplay, the floor and the peers all do: a three-point blur, in six tile sizes."""

from collections.abc import Sequence

import numpy as np

from .opencl import Floats

LENGTH = 1 << 18
GROUP = 64
TILES = (1, 2, 4, 8, 16, 32)
TOLERANCE = 1e-5


def source(salt: int, tiles: Sequence[int] = TILES, length: int = LENGTH) -> str:
    return f"""\
//@ let n = {length}
//@ define TILE in {", ".join(map(str, tiles))}
//@ global round_up(ceil_div(n, TILE), {GROUP})
//@ local {GROUP}
//@ arg in[n] = random(0, 1)
//@ arg out[n]
//@ expect out = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, n - 1)]) / 3
//@ tolerance {TOLERANCE} abs

kernel void blur(global float *out, global const float *in, int n) {{
    int first = get_global_id(0) * TILE;
    for (int i = first; i < first + TILE && i < n; i++) {{
        float left = in[max(i - 1, 0)], right = in[min(i + 1, n - 1)];
        out[i] = (left + in[i] + right) / 3.0f + {salt}e-15f;
    }}
}}
"""


def signal(length: int = LENGTH) -> Floats:
    return np.random.default_rng(0).random(length, dtype=np.float32)


def expected(values: Floats) -> Floats:
    padded = np.pad(values, 1, mode="edge")
    result: Floats = padded[:-2] + padded[1:-1]
    result += padded[2:]
    result /= 3
    return result
