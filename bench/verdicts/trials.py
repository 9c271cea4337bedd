"""Repeats one comparison of chain kernels, a save for each trial."""

from collections.abc import Iterator, Sequence

from .. import chain
from ..clplay import Result, require_ok
from ..context import Context
from ..errors import BenchError

# A comment edit needs no compile, but the code should land in a new place now and then.
TRIALS_PER_BUILD = 25


def run(context: Context, rounds: Sequence[int], count: int, seconds: float) -> Iterator[Result]:
    job, salt = chain.sized_for(context.is_cpu), context.salt()
    path = context.new_file(job.source(salt, rounds))
    with context.clplay.watch(path, "--time", str(seconds)) as watcher:
        result = watcher.first
        yield result
        for trial in range(1, count):
            if trial % TRIALS_PER_BUILD == 0:
                salt = context.salt()
            earlier = samples(result)
            result = require_ok(watcher.save(job.source(salt, rounds, f"Trial {trial}"))[0])
            if samples(result) == earlier:
                raise BenchError("clplay reused its samples, so the trials are not independent")
            yield result


def samples(result: Result) -> list[int]:
    return list(result["variants"][0]["time_ns"]["samples"])


def measuring_seconds(result: Result) -> float:
    return float(result["stop"]["time_ns"]) / 1e9
