"""What /proc says of a process and its descendants."""

import os
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

TICK = 1 / os.sysconf("SC_CLK_TCK")
# Places in /proc/PID/stat, counted from the field after the name.
STATE, PARENT, CPU_TIMES, START_TIME = 0, 1, slice(11, 15), 19


def _read(pid: int, name: str) -> str:
    """Empty if the process has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return ""


def _stat(pid: int) -> list[str]:
    return _read(pid, "stat").rpartition(")")[2].split()


def _total(text: str, field: str) -> int:
    return sum(map(int, re.findall(rf"^{field}:\s*(\d+)", text, re.MULTILINE)))


def family(pid: int) -> list[int]:
    """The process, then its descendants."""
    children = defaultdict(list)
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit() and (stat := _stat(int(entry.name))):
            children[int(stat[PARENT])].append(int(entry.name))
    members = [pid]
    for member in members:
        members.extend(children[member])
    return members


def birth(pid: int) -> str | None:
    """Tells a living process from a later one with its id. None if it has ended."""
    stat = _stat(pid)
    return stat[START_TIME] if stat and stat[STATE] != "Z" else None


def cpu_seconds(pids: list[int]) -> float:
    """Includes the children that these have waited for."""
    return TICK * sum(int(ticks) for pid in pids for ticks in _stat(pid)[CPU_TIMES])


def wakeups(pids: list[int]) -> int:
    """How often the main threads have gone back to waiting."""
    return sum(_total(_read(pid, "status"), "voluntary_ctxt_switches") for pid in pids)


def proportional_bytes(pids: list[int]) -> int:
    """The summed PSS, which counts a mapping that they share once."""
    return 1024 * sum(_total(_read(pid, "smaps_rollup") or _read(pid, "smaps"), "Pss") for pid in pids)


def allocated_bytes(pids: list[int]) -> int:
    """Resident memory less mapped files, whose share changes with what else is running."""
    return 1024 * sum(_total(_read(pid, "status"), "Rss(?:Anon|Shmem)") for pid in pids)


def peak_resident_bytes(pid: int) -> int:
    return 1024 * _total(_read(pid, "status"), "VmHWM")


def descriptors(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def wait_until_quiet(pid: int, window: float = 0.15, limit: float = 20) -> None:
    """Lets background work, such as warming a spare worker, end before the next measurement."""
    deadline = time.perf_counter() + limit
    before = cpu_seconds(family(pid))
    while time.perf_counter() < deadline:
        time.sleep(window)
        now = cpu_seconds(family(pid))
        if abs(now - before) < 1.5 * TICK:
            return
        before = now


def stop(process: "subprocess.Popen[Any]") -> None:
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
