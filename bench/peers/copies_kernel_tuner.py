"""Times copies of one chain kernel with Kernel Tuner. Prints each trial's slowest over its fastest."""

import sys
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel


def main(platform: str, device: str, path: str, *counts: str) -> None:
    items, group, rounds, copies, trials = map(int, counts)
    for _ in range(trials):
        results, _environment = tune_kernel(
            kernel_name="chain0",
            kernel_source=Path(path).read_text(),
            problem_size=items,
            arguments=[np.zeros(items, np.float32), np.int32(rounds)],
            tune_params={"UNUSED": list(range(copies)), "block_size_x": [group]},
            lang="OpenCL",
            platform=int(platform),
            device=int(device),
            quiet=True,
        )
        times = [result["time"] for result in results]
        print(max(times) / min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
