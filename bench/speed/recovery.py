"""What a dead worker costs the next save."""

import os
import signal
import time
from collections.abc import Iterator
from statistics import median

from .. import blur, processes
from ..clplay import Watcher
from ..context import Context
from ..errors import BenchError
from ..table import Row, duration

# Nobody mends a kernel faster, and a new worker takes longer to warm up.
PAUSE = 0.5

CRASH = """\
//@ global 1
//@ arg out[1]
//@ arg far = 1024 * 1024 * 1G
kernel void crash(global int *out, long far) { out[far] = 1; }
"""


def crash_kernel(watcher: Watcher) -> None:
    status = watcher.save(CRASH)[0]["variants"][0]["status"]
    if status not in ("crash", "out_of_bounds"):
        raise BenchError(f"the crashing kernel ended as `{status}`")


def cpu_by_worker(watcher: Watcher) -> dict[int, float]:
    return {pid: processes.cpu_seconds([pid]) for pid in processes.family(watcher.pid)[1:]}


def kill_busiest_worker(watcher: Watcher, before: dict[int, float]) -> None:
    now = cpu_by_worker(watcher)
    os.kill(max(now, key=lambda pid: now[pid] - before.get(pid, now[pid])), signal.SIGKILL)


def after_crash(context: Context) -> Iterator[Row]:
    def edit() -> str:
        return blur.source(context.salt(), blur.TILES[:1])

    usual, recovered = [], []
    with context.clplay.watch(context.new_file(edit()), "--once") as watcher:
        for _ in range(context.options.repeats):
            processes.wait_until_quiet(watcher.pid)
            before = cpu_by_worker(watcher)
            usual.append(watcher.time_save(edit()))
            # A wild write can take down a GPU that others are using.
            if context.is_cpu:
                crash_kernel(watcher)
            else:
                kill_busiest_worker(watcher, before)
            time.sleep(PAUSE)
            recovered.append(watcher.time_save(edit()))
    delay = median(recovered) / median(usual) - 1
    yield Row(
        f"Save to result, {PAUSE} s after a worker {'crashed' if context.is_cpu else 'was killed'}",
        f"{duration(median(recovered))} ({delay:+.0%})",
        f"usually {duration(median(usual))}",
        "at most 20% later",
        delay <= 0.2,
    )
