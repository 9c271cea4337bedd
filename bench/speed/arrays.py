"""clplay's own work on large arrays, which it times itself, beside NumPy. Each is its best run."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .. import blur
from ..context import Context
from ..errors import BenchError
from ..opencl import Floats
from ..table import Row, duration

# NumPy is fastest on pieces that stay in the cache, with no new temporaries.
BLOCK = 1 << 16

NEAR_COPIES = """\
//@ global n
//@ arg in[n] = random(0, 1)
//@ arg out[n]
//@ tolerance 1e-5 abs
//@ compare
kernel void exact(global float *out, global const float *in) {
    out[get_global_id(0)] = in[get_global_id(0)];
}
kernel void nudged(global float *out, global const float *in) {
    out[get_global_id(0)] = in[get_global_id(0)] + (get_global_id(0) == 0 ? 1e-6f : 0.0f);
}
"""

SAXPY = """\
//@ global n
//@ arg x[n] = random(0, 1)
//@ arg y[n] = random(0, 1)
//@ arg out[n]
//@ expect out = 2.5 * x[i] + y[i]
//@ tolerance 1e-5 abs
kernel void saxpy(global float *out, global const float *x, global const float *y) {
    size_t i = get_global_id(0);
    out[i] = 2.5f * x[i] + y[i];
}
"""


def profile(context: Context, source: str) -> dict[str, float]:
    """The seconds of each kind of step. Where a run has several of a kind, the longest counts."""
    path = context.new_file(source)
    log = path.with_suffix(".profile")
    best: dict[str, float] = {}
    for _ in range(context.options.large_repeats):
        log.write_text("")
        context.clplay.run(path, "--once", environment={**os.environ, "CLPLAY_PROFILE": str(log)})
        longest: dict[str, float] = {}
        for step, nanoseconds in map(str.split, log.read_text().splitlines()):
            longest[step] = max(longest.get(step, 0), int(nanoseconds) / 1e9)
        best = {step: min(seconds, best.get(step, seconds)) for step, seconds in longest.items()}
    return best


def time_numpy(context: Context, work: Callable[[], object]) -> float:
    times = []
    for _ in range(context.options.large_repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def row(what: str, steps: dict[str, float], step: str, numpy_seconds: float, wanted: float) -> Row:
    if step not in steps:
        raise BenchError(f"CLPLAY_PROFILE holds no `{step}` line")
    factor = numpy_seconds / steps[step]
    return Row(
        what,
        f"{duration(steps[step])} ({factor:.1f}x as fast)",
        f"NumPy {duration(numpy_seconds)}",
        f"{wanted}x as fast",
        factor >= wanted,
    )


def fill(length: int) -> Floats:
    return np.random.Generator(np.random.SFC64(0)).random(length, dtype=np.float32)


def are_close(got: Floats, wanted: Floats) -> bool:
    errors = np.empty(BLOCK, np.float32)
    pairs = zip(got.reshape(-1, BLOCK), wanted.reshape(-1, BLOCK), strict=True)
    return all(np.abs(np.subtract(a, b, out=errors), out=errors).max() <= 1e-5 for a, b in pairs)


def summarize(values: Floats) -> tuple[float, float, float]:
    """A finite sum shows that there is no NaN or infinity to count."""
    parts = np.array([(block.min(), block.max(), block.sum()) for block in values.reshape(-1, BLOCK)])
    return float(parts[:, 0].min()), float(parts[:, 1].max()), float(parts[:, 2].sum())


def fill_compare_summarize(context: Context) -> Iterator[Row]:
    mebi = 4 if context.options.quick else 256
    steps = profile(context, f"//@ let n = {mebi}M\n{NEAR_COPIES}")
    values = fill(mebi << 20)
    nudged = values.copy()
    nudged[0] += 1e-6
    jobs: list[tuple[str, str, Callable[[], object]]] = [
        ("Random fill", "fill", lambda: fill(len(values))),
        ("Comparison", "compare", lambda: are_close(nudged, values)),
        ("Summary", "summary", lambda: summarize(values)),
    ]
    for what, step, work in jobs:
        yield row(f"{what} of {mebi} Mi floats", steps, step, time_numpy(context, work), 2)


def expect(context: Context) -> Iterator[Row]:
    """Both sides evaluate the expression and check a result against it."""
    mebi = 1 if context.options.quick else 16
    x, y = fill(mebi << 20), blur.signal(mebi << 20)
    jobs: list[tuple[str, str, Callable[[], Floats]]] = [
        ("saxpy", f"//@ let n = {mebi}M\n{SAXPY}", lambda: np.float32(2.5) * x + y),
        ("blur", blur.source(context.salt(), blur.TILES[:1], len(x)), lambda: blur.expected(x)),
    ]
    for name, source, evaluate in jobs:
        seconds = time_numpy(context, evaluate) + time_numpy(
            context, partial(are_close, evaluate(), evaluate())
        )
        yield row(
            f"`expect` of a {name} over {mebi} Mi floats", profile(context, source), "expect", seconds, 1.5
        )
