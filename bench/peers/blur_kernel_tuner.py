"""Builds, verifies and times the six blurs with Kernel Tuner."""

import sys
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

from .. import blur


def main(platform: str, device: str, path: str) -> None:
    values = blur.signal()
    tune_kernel(
        kernel_name="blur",
        kernel_source=Path(path).read_text(),
        problem_size=blur.LENGTH,
        arguments=[np.zeros_like(values), values, np.int32(blur.LENGTH)],
        tune_params={"TILE": list(blur.TILES), "block_size_x": [blur.GROUP]},
        grid_div_x=["TILE", "block_size_x"],
        answer=[blur.expected(values), None, None],
        atol=blur.TOLERANCE,
        lang="OpenCL",
        platform=int(platform),
        device=int(device),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
