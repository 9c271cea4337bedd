"""Builds the CUDA program, and has Nsight Compute count what each of its launches does."""

import csv
import subprocess
from pathlib import Path

from ..clplay import PATIENCE
from ..errors import BenchError
from .cuda import HEADERS, Launch
from .records import METRICS, Counters

NVCC = ["nvcc", "-O3", "-arch=sm_90", "-lineinfo", f"-I{HEADERS}", "main.cu", "-o", "main"]
# A compiler may turn a short branch into predicates. The metrics of local requests then count the warps
# in which no lane takes it too, and these have to be taken off.
IDLE_REQUESTS = {
    "local_load_requests": "smsp__inst_executed_op_shared_ld_pred_off_all.sum",
    "local_store_requests": "smsp__inst_executed_op_shared_st_pred_off_all.sum",
}
LOG = "ncu.log"
NCU = [
    "ncu",
    *("--clock-control", "none", "--cache-control", "none"),
    *("--metrics", ",".join([*METRICS.values(), *IDLE_REQUESTS.values()])),
    *("--csv", "--page", "raw", "--print-units", "base", "--print-kernel-base", "function"),
    *("--log-file", LOG, "./main"),
]


def call(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)
    except FileNotFoundError:
        raise BenchError(
            f"there is no {command[0]}: install CUDA, or judge the record with --saved tests/counters"
        ) from None
    if done.returncode != 0:
        log = (folder / LOG).read_text() if (folder / LOG).exists() else ""
        raise BenchError(f"{command[0]} exited with {done.returncode}\n{done.stdout}{done.stderr}{log}")
    return done.stdout


def measure(launches: list[Launch], folder: Path) -> tuple[list[Counters], list[str]]:
    """The counters of each launch, and the names of those whose outputs are not clplay's."""
    call(NVCC, folder)
    said = call(NCU, folder).splitlines()
    differing = [launch.name for launch in launches if f"agrees {launch.name}" not in said]
    return read_log((folder / LOG).read_text(), launches), differing


def read_log(log: str, launches: list[Launch]) -> list[Counters]:
    # Messages stand among the rows, and the first row holds the units.
    rows = list(csv.DictReader(line for line in log.splitlines() if line.startswith('"')))[1:]
    if [row["Kernel Name"].rpartition(":")[2] for row in rows] != [launch.kernel for launch in launches]:
        raise BenchError(f"ncu has not listed the {len(launches)} launches in order\n{log}")
    try:
        return [counters(row) for row in rows]
    except (KeyError, ValueError) as error:
        raise BenchError(f"ncu has not read a counter: {error}\n{log}") from None


def counters(row: dict[str, str]) -> Counters:
    found = {name: int(row[metric].replace(",", "")) for name, metric in METRICS.items()}
    for name, metric in IDLE_REQUESTS.items():
        found[name] -= int(row[metric].replace(",", ""))
    return found
