"""Whether every kernel can be profiled, and how long the profile takes to arrive."""

import json
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .causes.report import LEFT_OUT
from .clplay import Result, require_ok
from .context import Context, Experiment
from .errors import BenchError
from .options import REPOSITORY
from .table import Row, duration

SAFE_FOLDERS = ("samples", "exercises/solutions", "tests/counters")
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
    """Seconds, added over the variants of a file."""

    name: str
    variants: int
    plain_builds: float
    trace_builds: float
    rest: float


def record_spans(context: Context, file: Path) -> None:
    log = context.raw_folder / f"{file.stem}.spans"
    log.write_text("")
    environment = cold_caches(context) | {"CLPLAY_PROFILE": str(log)}
    result = context.clplay.attempt("profile", file, "--once", environment=environment)
    (context.raw_folder / f"{file.stem}.cold.json").write_text(json.dumps(result))


def read_wait(folder: Path, file: Path) -> Wait | None:
    """None if the device cannot run the file."""
    spans: Counter[str] = Counter()
    try:
        result = json.loads((folder / f"{file.stem}.cold.json").read_text())
        for step, nanoseconds in map(str.split, (folder / f"{file.stem}.spans").read_text().splitlines()):
            spans[step] += int(nanoseconds)
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot read the run of {file.name}: {error}") from None
    variants = completed(result)
    if not variants:
        return None
    if not all(variant["profile"] for variant in variants):
        raise BenchError(f"a variant of {file.name} has no profile")
    if not spans["profile"] or not spans["trace-build"]:
        raise BenchError("CLPLAY_PROFILE holds no `profile` or no `trace-build` line")
    plain, traced = sum(build["time_ns"] for build in result["builds"]), spans["trace-build"]
    return Wait(file.name, len(variants), plain / 1e9, traced / 1e9, (spans["profile"] - traced) / 1e9)


def delay(context: Context) -> Iterator[Row]:
    files, saved = files_in(context, ("samples",)), context.options.saved
    if not saved:
        for file in files:
            record_spans(context, file)
    waits = [wait for file in files if (wait := read_wait(saved or context.raw_folder, file))]
    if not waits:
        raise BenchError("this device runs none of these samples")
    lines = ["| Sample | Variants | Plain builds | Traced builds | The rest |", "|---" * 5 + "|"]
    for wait in waits:
        times = " | ".join(map(duration, (wait.plain_builds, wait.trace_builds, wait.rest)))
        lines.append(f"| {wait.name} | {wait.variants} | {times} |")
    slowest = max(waits, key=lambda wait: wait.rest)
    yield Row(
        "All profiles of a sample, less their builds",
        f"{sum(wait.rest <= MOST_DELAY for wait in waits)} of {len(waits)} in time; "
        f"slowest {duration(slowest.rest)} ({slowest.name})",
        target=duration(MOST_DELAY),
        met=slowest.rest <= MOST_DELAY,
        details=("\n".join(lines),),
    )
    plain, traced = sum(wait.plain_builds for wait in waits), sum(wait.trace_builds for wait in waits)
    yield Row(
        "The samples' traced builds",
        f"{duration(traced)} ({traced / plain:.1f}x)",
        f"plain: {duration(plain)}",
    )


def beside_check(context: Context) -> Iterator[Row]:
    if not shutil.which("oclgrind"):
        raise BenchError("`clplay check` needs Oclgrind")

    def seconds(verb: str, *flags: str) -> float:
        environment, start = cold_caches(context), time.perf_counter()
        result = context.clplay.attempt(
            verb, REPOSITORY / "samples/matmul.cl", *flags, environment=environment
        )
        elapsed = time.perf_counter() - start
        if not all(variant["profile" if verb == "profile" else "counts"] for variant in result["variants"]):
            raise BenchError(f"`clplay {verb}` has no figures for a variant of matmul.cl")
        require_ok(result)
        return elapsed

    repeats = range(context.options.large_repeats)
    profile = min(seconds("profile", "--once") for _ in repeats)
    check = min(seconds("check") for _ in repeats)
    yield Row(
        "`clplay profile --once` of matmul.cl",
        f"{duration(profile)} ({check / profile:.1f}x)",
        f"`clplay check`: {duration(check)}",
        f"{LEAST_LEAD}x",
        check >= LEAST_LEAD * profile,
    )


EXPERIMENTS: dict[str, Experiment] = {"coverage": coverage, "delay": delay, "check": beside_check}
