"""Whether every kernel can be profiled, and how long the profile takes to arrive."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .causes.report import LEFT_OUT
from .clplay import Result, require_ok
from .context import Context, Experiment
from .errors import BenchError
from .options import REPOSITORY
from .table import Row, duration

SAFE_FOLDERS = ("samples", "exercises/solutions", "tests/counters", "tests/traces")
# Some of these overrun their buffers or never end, which could hang a GPU.
CPU_FOLDERS = ("tests/kernels", "tests/cases")
COMPLETED = ("ok", "mismatch")
MOST_DELAY, LEAST_LEAD = 0.3, 10


def files_in(context: Context, folders: tuple[str, ...]) -> list[Path]:
    is_local_cpu = context.is_cpu and not context.options.saved
    files = [file for folder in folders for file in sorted((REPOSITORY / folder).rglob("*.cl"))]
    files = context.options.chosen([file for file in files if is_local_cpu or file.stem not in LEFT_OUT])
    return files[::10] if context.options.quick else files


def completed(result: Result) -> list[Result]:
    return [variant for variant in result["variants"] if variant["status"] in COMPLETED]


def coverage(context: Context) -> Iterator[Row]:
    count, failures = 0, []
    for file in files_in(context, SAFE_FOLDERS + (CPU_FOLDERS if context.is_cpu else ())):
        result = context.clplay.attempt("profile", file, "--once")
        count += len(completed(result))
        for name in (variant["name"] for variant in completed(result) if not variant["profile"]):
            said = "; ".join(one["message"] for one in result["diagnostics"] if name in one["variants"])
            failures.append(f"No profile: `{name}` of {file.relative_to(REPOSITORY)}: {said}")
    yield Row(
        "Variants of samples and tests that run to their end, and have a profile",
        f"{count - len(failures)} of {count}",
        target="all",
        met=count > 0 and not failures,
        details=tuple(failures),
    )


def cold_caches(context: Context) -> dict[str, str]:
    return os.environ | {name: str(context.new_folder()) for name in ("POCL_CACHE_DIR", "CUDA_CACHE_PATH")}


@dataclass(frozen=True)
class Wait:
    """In seconds."""

    name: str
    trace_builds: float
    # For each variant, its profile without the build.
    rests: list[float]

    @property
    def whole(self) -> float:
        return self.trace_builds + sum(self.rests)


def record_spans(context: Context, file: Path) -> None:
    log = context.raw_folder / f"{file.stem}.spans"
    log.write_text("")
    environment = cold_caches(context) | {"CLPLAY_PROFILE": str(log)}
    result = context.clplay.attempt("profile", file, "--once", environment=environment)
    (context.raw_folder / f"{file.stem}.cold.json").write_text(json.dumps(result))


def read_wait(folder: Path, file: Path) -> Wait | None:
    """None if the device cannot run the file."""
    try:
        result = json.loads((folder / f"{file.stem}.cold.json").read_text())
        lines = (folder / f"{file.stem}.spans").read_text().splitlines()
        spans = [(step, int(nanoseconds) / 1e9) for step, nanoseconds in map(str.split, lines)]
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot read the run of {file.name}: {error}") from None
    variants = completed(result)
    if not variants:
        return None
    if not all(variant["profile"] for variant in variants):
        raise BenchError(f"a variant of {file.name} has no profile")
    # A span is written as it ends, so each profile comes after its builds.
    builds, rests = [0.0], []
    for step, seconds in spans:
        if step == "trace-build":
            builds[-1] += seconds
        elif step == "profile":
            rests.append(seconds - builds[-1])
            builds.append(0.0)
    if len(rests) != len(variants) or not sum(builds):
        raise BenchError("CLPLAY_PROFILE lacks a `profile` or a `trace-build` line")
    return Wait(file.name, sum(builds), rests)


def delay(context: Context) -> Iterator[Row]:
    files, saved = files_in(context, ("samples",)), context.options.saved
    if not saved:
        for file in files:
            record_spans(context, file)
    waits = [wait for file in files if (wait := read_wait(saved or context.raw_folder, file))]
    if not waits:
        raise BenchError("this device runs none of these samples")
    lines = ["| Sample | Variants | Traced builds | The rest, for all | For the slowest |", "|---" * 5 + "|"]
    for wait in waits:
        times = " | ".join(map(duration, (wait.trace_builds, sum(wait.rests), max(wait.rests))))
        lines.append(f"| {wait.name} | {len(wait.rests)} | {times} |")
    slowest = max(waits, key=lambda wait: max(wait.rests))
    yield Row(
        "The slowest profile of a variant, less its build",
        f"{duration(max(slowest.rests))} ({slowest.name})",
        target=duration(MOST_DELAY),
        met=max(slowest.rests) <= MOST_DELAY,
        details=("\n".join(lines),),
    )
    slowest = max(waits, key=lambda wait: sum(wait.rests))
    yield Row(
        "The same for all variants of a sample together",
        f"{duration(sum(slowest.rests))} ({slowest.name}); "
        f"{sum(sum(wait.rests) <= MOST_DELAY for wait in waits)} of {len(waits)} in time",
        target=duration(MOST_DELAY),
        met=sum(slowest.rests) <= MOST_DELAY,
    )


def beside_check(context: Context) -> Iterator[Row]:
    if not shutil.which("oclgrind"):
        raise BenchError("`clplay check` needs Oclgrind")
    file = REPOSITORY / "samples/matmul.cl"

    def time_check() -> float:
        start = time.perf_counter()
        require_ok(context.clplay.attempt("check", file))
        return time.perf_counter() - start

    def time_profile() -> tuple[float, float]:
        """Of the whole command, and of its profiles."""
        start = time.perf_counter()
        record_spans(context, file)
        elapsed, wait = time.perf_counter() - start, read_wait(context.raw_folder, file)
        if not wait:
            raise BenchError("this device cannot run matmul.cl")
        return elapsed, wait.whole

    repeats = range(context.options.large_repeats)
    command, profiles = min(time_profile() for _ in repeats)
    check = min(time_check() for _ in repeats)
    for what, seconds in (
        ("The profiles of matmul.cl, from the end of its run", profiles),
        ("`clplay profile --once` of it, from start to exit", command),
    ):
        figure, peer = f"{duration(seconds)} ({check / seconds:.1f}x)", f"`clplay check`: {duration(check)}"
        yield Row(what, figure, peer, f"{LEAST_LEAD}x", check >= LEAST_LEAD * seconds)


EXPERIMENTS: dict[str, Experiment] = {"coverage": coverage, "delay": delay, "check": beside_check}
