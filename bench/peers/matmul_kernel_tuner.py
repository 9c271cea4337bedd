"""Tunes the tiled matrix product with Kernel Tuner, verifying each point, and prints its winner."""

import json
import random
import re
import sys
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

STRATEGIES = ("brute_force", "genetic_algorithm", "bayes_opt")


def main(platform: str, device: str, path: str, strategy: str, points: str, seed: str) -> None:
    source = Path(path).read_text()
    n = int(re.findall(r"//@ let n = (\d+)", source)[0])
    sweeps = {
        name: json.loads(f"[{values}]") for name, values in re.findall(r"//@ define (\w+) in (.*)", source)
    }
    random.seed(int(seed))
    np.random.seed(int(seed))
    a, b = np.random.default_rng(0).random((2, n, n), dtype=np.float32)
    name = STRATEGIES[int(strategy)]
    results, _ = tune_kernel(
        kernel_name="matmul",
        kernel_source=source,
        problem_size=(n, n),
        arguments=[a, b, np.zeros_like(a), np.int32(n)],
        tune_params=sweeps,
        restrictions=re.findall(r"//@ where (.*)", source),
        block_size_names=["WX", "WY"],
        grid_div_x=["WX", "RX", "VW"],
        grid_div_y=["WY", "RY"],
        answer=[None, None, a @ b, None],
        atol=1e-3,
        lang="OpenCL",
        platform=int(platform),
        device=int(device),
        strategy=name,
        strategy_options={} if name == "brute_force" else {"max_fevals": int(points)},
        quiet=True,
    )
    best = min((own for own in results if isinstance(own.get("time"), float)), key=lambda own: own["time"])
    tried = {tuple(own[name] for name in sweeps) for own in results}
    print(json.dumps({"params": {name: int(best[name]) for name in sweeps}, "tried": len(tried)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
