"""Runs a program to its end, and tells what it has cost."""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass

from .. import processes

SAMPLE_INTERVAL = 0.05


@dataclass(frozen=True)
class Usage:
    """Times are in seconds. The processor time includes the children that it has waited for."""

    code: int
    output: str
    elapsed: float
    cpu: float
    # The highest summed PSS of the program and its children.
    peak_bytes: int


def total(runs: list[Usage]) -> Usage:
    """Of programs that ran one after another."""
    return Usage(
        next((run.code for run in runs if run.code), 0),
        "".join(run.output for run in runs),
        sum(run.elapsed for run in runs),
        sum(run.cpu for run in runs),
        max(run.peak_bytes for run in runs),
    )


def measure(
    command: list[str], limit: float, environment: dict[str, str] | None = None, with_errors: bool = False
) -> Usage:
    """Kills the program after `limit` seconds."""
    peak, ended = 0, threading.Event()

    def watch(process: "subprocess.Popen[bytes]") -> None:
        nonlocal peak
        while not ended.wait(SAMPLE_INTERVAL):
            peak = max(peak, processes.proportional_bytes(processes.family(process.pid)))
            if time.perf_counter() - start > limit:
                process.kill()
                return

    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=output if with_errors else subprocess.DEVNULL, env=environment
        )
        watcher = threading.Thread(target=watch, args=(process,), daemon=True)
        watcher.start()
        _, status, used = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        ended.set()
        watcher.join()
        output.seek(0)
        return Usage(process.returncode, output.read(), elapsed, used.ru_utime + used.ru_stime, peak)
