"""Finds the variants whose times are far apart, and what clplay says of each such pair."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

from ..clplay import Result
from ..context import Context
from ..errors import BenchError

LEAST_RATIO = 1.5
# The samples are small enough for a CPU, so on a GPU they also run at these sizes.
ENLARGED = {
    "async_copy": ["n = 4M"],
    "copy": ["n = 64M"],
    "histogram": ["n = 64M"],
    "image_filter": ["w = 4K", "h = 4K"],
    "mandelbrot": ["w = 2K", "h = 2K"],
    "matmul": ["n = 2K"],
    "occupancy": ["n = 16M"],
    "reduction": ["n = 64M"],
    "set_lookup": ["n = 1M"],
    "transpose": ["n = 8K"],
    "vec_access": ["n = 1M"],
}
# At its large size, a sample may open a space that is meant for `tune`.
FIRST_SETTING = {"matmul": ["ROWS = 16", "DEPTH = 8", "LEAD = 1", "ZIGZAG = 1"]}


@dataclass(frozen=True)
class Job:
    file: Path
    is_enlarged: bool

    @property
    def name(self) -> str:
        return self.file.stem + (".big" if self.is_enlarged else "")

    def path(self, folder: Path, run: int) -> Path:
        return folder / (f"{self.name}.{run}.json" if run else f"{self.name}.json")


@dataclass(frozen=True)
class Pair:
    job: Job
    slower: str
    faster: str
    ratio: float

    def answer(self, runs: list[Result]) -> Result | None:
        """Whichever of the two had the other as its baseline."""
        for variant in (variant for run in runs for variant in run["variants"]):
            if {variant["name"], variant["baseline"]} == {self.slower, self.faster}:
                found: Result = variant
                return found
        return None


def far_apart(job: Job, run: Result) -> list[Pair]:
    """Variants of one problem size share a baseline."""
    timed = [variant for variant in run["variants"] if variant["time_ns"]]
    timed.sort(key=lambda variant: -variant["time_ns"]["median"])
    pairs = [
        Pair(job, slower["name"], faster["name"], slower["time_ns"]["median"] / faster["time_ns"]["median"])
        for slower, faster in itertools.combinations(timed, 2)
        if slower["baseline"] == faster["baseline"]
    ]
    return [pair for pair in pairs if pair.ratio >= LEAST_RATIO]


def measure(context: Context, job: Job) -> None:
    """clplay explains a variant against its baseline, so further runs leave out the baselines so far."""
    sizes = ENLARGED[job.file.stem] if job.is_enlarged else []
    flags = [f"--time={2 if context.is_cpu else 0.3}", *(f"-elet {size}" for size in sizes)]
    flags += [f"-edefine {value}" for value in FIRST_SETTING.get(job.file.stem, [])]
    runs: list[Result] = []
    chosen: set[str] = set()
    while True:
        runs.append(context.clplay.attempt("profile", job.file, *flags, *(f"-k{name}" for name in chosen)))
        job.path(context.raw_folder, len(runs) - 1).write_text(json.dumps(runs[-1]))
        pairs = far_apart(job, runs[0])
        left = {name for pair in pairs if not pair.answer(runs) for name in (pair.slower, pair.faster)}
        if not left or left == chosen:
            return
        chosen = left


def read(job: Job, folder: Path) -> list[Result]:
    paths = itertools.takewhile(Path.exists, (job.path(folder, run) for run in itertools.count()))
    try:
        return [json.loads(path.read_text()) for path in paths]
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot read the runs of {job.name} in {folder}: {error}") from None
