"""Runs one suite and prints a Markdown table. Exits with 1 if a row fails or misses its target."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import causes, checker, counters, mutation, options, profile, soak, speed, table, tuning, verdicts
from .context import Context, Experiment
from .errors import BenchError

SUITES = {
    "speed": speed.EXPERIMENTS,
    "verdicts": verdicts.EXPERIMENTS,
    "soak": soak.EXPERIMENTS,
    "mutation": mutation.EXPERIMENTS,
    "counters": counters.EXPERIMENTS,
    "causes": causes.EXPERIMENTS,
    "profile": profile.EXPERIMENTS,
    "checker": checker.EXPERIMENTS,
    "tuning": tuning.EXPERIMENTS,
}


def run(context: Context, name: str, experiment: Experiment, details: list[str]) -> bool:
    """Prints each row as it comes, so that a run that is cut short keeps its figures."""
    all_met = True
    try:
        for row in experiment(context):
            print(row.markdown(name), flush=True)
            details.extend(row.details)
            all_met &= row.met is not False
    except (BenchError, subprocess.TimeoutExpired) as error:
        print(table.Row("Not measured", str(error).splitlines()[0], met=False).markdown(name), flush=True)
        print(error, file=sys.stderr)
        return False
    return all_met


def main() -> int:
    chosen = options.parse({suite: list(experiments) for suite, experiments in SUITES.items()})
    with tempfile.TemporaryDirectory(prefix="clplay-bench-") as folder:
        try:
            context = Context(chosen, Path(folder))
        except BenchError as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
        print(f"## {chosen.suite}\n\n{context.describe_hardware()}\n\n{table.HEADING}", flush=True)
        all_met, durations = True, []
        details: list[str] = []
        for name in chosen.only:
            start = time.perf_counter()
            all_met &= run(context, name, SUITES[chosen.suite][name], details)
            durations.append(f"{name} {time.perf_counter() - start:.0f} s")
    for paragraph in details:
        print(f"\n{paragraph}")
    print(f"\nTook: {', '.join(durations)}.")
    if chosen.quick:
        print("These figures come from --quick, which only shows that the benchmark works.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
