"""How much longer than a plain run it takes to say why an element has its value."""

import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from ..clplay import Result, require_ok
from ..context import Context
from ..errors import BenchError
from ..options import REPOSITORY
from ..table import Row, duration

MOST_DELAY = 0.3
# A sample, its variant, an element of its output, and its size.
QUESTIONS = [
    ("vector_add", "add", "c[500]", "1000"),
    ("vector_add", "add", "c[16000000]", "16M"),
    ("transpose", "tiled[PAD=1]", "out[100000]", "512"),
    ("transpose", "tiled[PAD=1]", "out[10000000]", "4K"),
    ("matmul", "tiled", "c[30000]", "256"),
    ("heat", "diffuse", "now[2000]", "64"),
]


def timed(context: Context, verb: str, file: Path, *flags: str) -> tuple[Result, float, float]:
    """The result, the seconds that it took, and those of them that went into building copies."""
    log = context.new_folder() / "spans"
    start = time.perf_counter()
    result = context.clplay.attempt(verb, file, *flags, environment=os.environ | {"CLPLAY_PROFILE": str(log)})
    elapsed = time.perf_counter() - start
    require_ok(result)
    spans = map(str.split, log.read_text().splitlines())
    return result, elapsed, sum(int(taken) for step, taken in spans if step == "trace-build") / 1e9


def delays(context: Context) -> Iterator[Row]:
    for sample, variant, cell, n in QUESTIONS[: 1 if context.options.quick else None]:
        file, flags = REPOSITORY / f"samples/{sample}.cl", ("-k", variant, "-e", f"let n = {n}", "--once")
        trials = []
        for _ in range(context.options.repeats):
            plain, running, _ = timed(context, "run", file, *flags)
            answer, asking, building = timed(context, "debug", file, *flags, "--why", cell)
            if not answer["variants"][0]["why"]["writes"]:
                raise BenchError(f"clplay names no writer of {cell} in {file.name}")
            plain_build = sum(build["time_ns"] for build in plain["builds"]) / 1e9
            trials.append((asking - running, max(asking - running - building, 0), plain_build))
        delay, rest, build = map(statistics.median, zip(*trials, strict=True))
        yield Row(
            f"`--why {cell}` in {file.name} at n = {n}, beyond a plain run",
            f"{duration(delay)}; {duration(rest)} without its build",
            f"the plain build: {duration(build)}",
            f"its build + {duration(MOST_DELAY)}",
            rest <= MOST_DELAY,
        )
