"""How much longer than a plain run it takes to say why an element has its value."""

import os
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..clplay import Result
from ..context import Context
from ..errors import BenchError
from ..options import REPOSITORY
from ..table import Row, duration

MOST_DELAY = 0.3


@dataclass(frozen=True)
class Question:
    sample: str
    variant: str
    cell: str
    n: str
    # A piece of the sample and its faulty replacement, which leaves the cell unwritten.
    mistake: tuple[str, str] | None = None


QUESTIONS = [
    Question("vector_add", "add", "c[500]", "1000"),
    Question("vector_add", "add", "c[16000000]", "16M"),
    Question("vector_add", "add", "c[n - 1]", "16M", ("i < n", "i < n - 1")),
    Question("transpose", "tiled[PAD=1]", "out[100000]", "512"),
    Question("transpose", "tiled[PAD=1]", "out[10000000]", "4K"),
    Question("transpose", "naive", "out[n - 1, 7]", "4K", ("    out[x * n", "    if (x < n - 1) out[x * n")),
    Question("matmul", "tiled", "c[30000]", "256"),
    Question("heat", "diffuse", "now[2000]", "64"),
    Question("reduction", "atomic", "total[0]", "1M"),
]


def timed(context: Context, verb: str, file: Path, *flags: str) -> tuple[Result, float, float]:
    """The result, the seconds that it took, and those of them that went into building copies."""
    log = context.new_folder() / "spans"
    start = time.perf_counter()
    result = context.clplay.attempt(verb, file, *flags, environment=os.environ | {"CLPLAY_PROFILE": str(log)})
    elapsed = time.perf_counter() - start
    spans = map(str.split, log.read_text().splitlines())
    return result, elapsed, sum(int(taken) for step, taken in spans if step == "trace-build") / 1e9


def file_of(context: Context, question: Question) -> Path:
    file = REPOSITORY / f"samples/{question.sample}.cl"
    return context.new_file(file.read_text().replace(*question.mistake)) if question.mistake else file


def delays(context: Context) -> Iterator[Row]:
    for question in QUESTIONS[: 1 if context.options.quick else None]:
        file, trials = file_of(context, question), []
        flags = ("-k", question.variant, "-e", f"let n = {question.n}", "--once")
        name = f"`--why {question.cell}` in {question.sample}.cl at n = {question.n}"
        for _ in range(context.options.repeats):
            plain, running, explaining = timed(context, "run", file, *flags)
            answer, asking, building = timed(context, "debug", file, *flags, "--why", question.cell)
            why = answer["variants"][0].get("why") or {}
            if not why.get("unwritten" if question.mistake else "writes"):
                raise BenchError(f"{name} has not got the answer that it should")
            plain_build = sum(build["time_ns"] for build in plain["builds"]) / 1e9
            delay = asking - running
            trials.append((delay, max(delay - (building - explaining), 0), plain_build))
        delay, rest, build = map(statistics.median, zip(*trials, strict=True))
        yield Row(
            f"{name}{', unwritten' if question.mistake else ''}, beyond a plain run",
            f"{duration(delay)}; {duration(rest)} without its build",
            f"the plain build: {duration(build)}",
            f"its build + {duration(MOST_DELAY)}",
            rest <= MOST_DELAY,
        )
