"""The memory and the idle time of clplay and its workers together."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from .. import blur, processes, terminal
from ..clplay import PATIENCE, require_ok
from ..context import Context
from ..errors import BenchError
from ..table import Row, size

SAMPLE_INTERVAL = 0.05


def sample_run(command: list[str], report: Path, patience: float) -> Iterator[list[int]]:
    """Gives clplay and its descendants again and again, until it has passed its job."""
    deadline = time.perf_counter() + patience
    with report.open("w") as output:
        process = subprocess.Popen([*command, "--json"], stdout=output, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and time.perf_counter() < deadline:
            yield processes.family(process.pid)
            time.sleep(SAMPLE_INTERVAL)
    finally:
        processes.stop(process)
    if not report.read_text():
        raise BenchError(f"clplay gave no result within {patience} s")
    require_ok(json.loads(report.read_text()))


def measure_peak(context: Context, buffer_bytes: int, variants: int) -> int:
    """The highest PSS seen while the variants are built, verified and timed."""
    path = context.new_file(blur.source(context.salt(), range(1, variants + 1), buffer_bytes // 8))
    run = sample_run(
        context.clplay.command("run", path, "--time", "0.5"), path.with_suffix(".json"), PATIENCE
    )
    peak = max(map(processes.proportional_bytes, run), default=0)
    if not peak:
        raise BenchError("this system's /proc does not report PSS")
    return peak


def peak_memory(context: Context) -> Iterator[Row]:
    buffers = 1 << (24 if context.options.quick else 30)
    six = measure_peak(context, buffers, 6)
    yield Row(
        f"Peak host memory, six variants over {size(buffers)}",
        f"{size(six)} ({six / buffers:.2f}x)",
        target="3x the buffers",
        met=six <= 3 * buffers,
    )
    twelve = measure_peak(context, buffers, 12)
    yield Row(
        "Peak host memory, twelve variants",
        f"{size(twelve)} ({twelve / six - 1:+.0%})",
        f"six: {size(six)}",
        "no growth (within 10%)",
        twelve <= 1.1 * six,
    )


def measure_workers(context: Context, builds: int) -> int:
    """The highest PSS of any one worker, in a sweep of so many programs."""
    path = context.new_file(blur.source(context.salt(), range(1, builds + 1), 1 << 12))
    command = context.clplay.command("run", path, "--once")
    run = sample_run(command, path.with_suffix(".json"), PATIENCE + builds)
    return max(processes.proportional_bytes([worker]) for family in run for worker in family[1:])


def many_builds(context: Context) -> Iterator[Row]:
    few = 20 if context.options.quick else 500
    before, after = measure_workers(context, few), measure_workers(context, 4 * few)
    yield Row(
        f"Peak memory of a worker, in one run of {4 * few} programs",
        f"{size(after)} ({after / before - 1:+.0%})",
        f"{few} programs: {size(before)}",
        "no growth (within 10%)",
        after <= 1.1 * before,
    )


def idle(context: Context) -> Iterator[Row]:
    seconds = 1 if context.options.quick else 4
    path = context.new_file(blur.source(context.salt()))
    with terminal.launch(context.clplay.command(path, "--time", "0.1")) as ui:
        ui.wait_until_idle(1, len(blur.TILES))
        family = processes.family(ui.process.pid)
        cpu_before, wakeups_before = processes.cpu_seconds(family), processes.wakeups(family[1:])
        time.sleep(seconds)
        share = (processes.cpu_seconds(processes.family(ui.process.pid)) - cpu_before) / seconds
        # Only a worker can reach the device, and it must wake to do so.
        wakeups = processes.wakeups(family[1:]) - wakeups_before
    yield Row(
        f"Idle UI and its {len(family) - 1} workers, over {seconds} s",
        f"{share:.2%} of a core; workers woke {wakeups} times",
        target="under 1%, and no device work",
        met=share < 0.01 and wakeups == 0,
    )
