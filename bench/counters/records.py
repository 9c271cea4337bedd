"""The CSV files that hold what a GPU counted, one beside each kernel file."""

import csv
from pathlib import Path

from ..errors import BenchError

Counters = dict[str, int]

METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "local_load_requests": "smsp__inst_executed_op_shared_ld.sum",
    "local_load_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "local_store_requests": "smsp__inst_executed_op_shared_st.sum",
    "local_store_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
# Its counters were taken without this harness, and so put that to the test.
CONTROL = "patterns"


def path(folder: Path, file: Path) -> Path:
    return folder / ("counters.csv" if file.stem == CONTROL else f"{file.stem}.csv")


def read(folder: Path, file: Path) -> dict[str, Counters]:
    try:
        rows = csv.DictReader(path(folder, file).read_text().splitlines())
        return {row["kernel"]: {name: int(row[name]) for name in METRICS} for row in rows}
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise BenchError(f"cannot read the counters in {path(folder, file)}: {error}") from None


def write(folder: Path, file: Path, variants: dict[str, Counters]) -> None:
    with path(folder, file).open("w") as output:
        writer = csv.DictWriter(output, ["kernel", *METRICS], lineterminator="\n")
        writer.writeheader()
        writer.writerows({"kernel": name, **counters} for name, counters in variants.items())
