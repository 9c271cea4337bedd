"""How often copies of one kernel are told apart."""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median

from .. import chain, processes
from ..clplay import Result
from ..context import Context
from ..peers import launcher
from ..table import Row
from . import trials

COPIES = 4
SECONDS = 2
# It ends with its parent, however that ends.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    with ExitStack() as spinners:
        for _ in range(count):
            spinners.callback(processes.stop, subprocess.Popen([sys.executable, "-c", SPIN]))
        yield


def run_trials(context: Context, at_once: int) -> list[Result]:
    rounds = [chain.sized_for(context.is_cpu).rounds] * COPIES
    shares = [len(range(start, context.options.trials, at_once)) for start in range(at_once)]
    with ThreadPoolExecutor(at_once) as pool:
        parts = pool.map(
            lambda share: list(trials.run(context, rounds, share, SECONDS)), filter(None, shares)
        )
        return [result for part in parts for result in part]


def kernel_tuner_spreads(context: Context) -> list[float]:
    if not launcher.are_installed("kernel_tuner", "pyopencl"):
        return []
    job = chain.sized_for(context.is_cpu)
    source = job.source(context.salt(), [job.rounds])
    counts = job.items, job.group, job.rounds, COPIES, context.options.repeats
    return [float(line) for line in launcher.run(context, "copies_kernel_tuner", source, *counts)[0].split()]


def spread(result: Result) -> float:
    medians = [variant["time_ns"]["median"] for variant in result["variants"]]
    return float(max(medians) / min(medians))


def describe(spreads: list[float]) -> str:
    return f"median {median(spreads):.3f}x, worst {max(spreads):.3f}x in {len(spreads)} trials"


def rows(condition: str, results: list[Result], peer_spreads: list[float]) -> Iterator[Row]:
    verdicts = [{variant["verdict"] for variant in result["variants"][1:]} for result in results]
    false = sum(bool(found & {"faster", "slower"}) for found in verdicts)
    same = sum(found == {"same"} for found in verdicts)
    samples = median(len(trials.samples(result)) for result in results)
    yield Row(
        f"Trials of {COPIES} identical kernels with any false verdict, {condition}",
        f"{false} of {len(results)} ({same} all `same`; median {samples:.0f} samples a kernel)",
        target="at most 1%",
        met=false <= len(results) / 100,
    )
    yield Row(
        "Slowest over fastest of them",
        describe([spread(result) for result in results]),
        f"Kernel Tuner: {describe(peer_spreads)}" if peer_spreads else "Kernel Tuner is not installed",
    )


def quiet(context: Context) -> Iterator[Row]:
    yield from rows("quiet", run_trials(context, 1), kernel_tuner_spreads(context))


def loaded(context: Context) -> Iterator[Row]:
    # On a CPU, other copies of clplay are more load. On a GPU they would be another experiment.
    at_once = context.options.at_once if context.is_cpu else 1
    with busy_cores(context.cores):
        results, peer_spreads = run_trials(context, at_once), kernel_tuner_spreads(context)
    yield from rows(f"every core busy, {at_once} at once", results, peer_spreads)
