"""What a check of all work-groups costs, beside Oclgrind's."""

import json
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..causes.report import LEFT_OUT
from ..clplay import PATIENCE
from ..context import Context
from ..errors import BenchError
from ..options import REPOSITORY
from ..table import Row, duration, size
from . import oclgrind, usage
from .usage import Usage

LEAST_LEAD = 20
LONGEST_SIMULATION = 3600
QUICK_SAMPLES = ("ids", "vector_add")
# Oclgrind's search for uninitialized values crashes on some vectors, and it cannot build OpenCL C 3.
ATTEMPTS = [["--uninitialized"], [], ["--uninitialized", "--build-options", "-cl-std=CL1.2"]]


@dataclass(frozen=True)
class Sample:
    name: str
    cold: Usage
    warm: Usage
    oclgrind: Usage


def check(context: Context, file: Path, environment: dict[str, str]) -> Usage:
    command = context.clplay.command("check", file, "--builtin", "--json")
    used = usage.measure(command, PATIENCE, environment)
    if not used.output:
        raise BenchError(f"the check of {file.name} exited with {used.code} and no result")
    result = json.loads(used.output)
    skipped = {variant["name"] for variant in result["variants"] if variant["status"] == "skipped"}
    # Any other note would say that some work-groups were left out. Oclgrind does not get the skipped either.
    for said in result["diagnostics"]:
        if said["severity"] != "note" or not skipped.intersection(said["variants"]):
            raise BenchError(f"the check of {file.name} is not clean and whole: {said['message']}")
    return used


def check_together(context: Context, files: list[Path], environment: dict[str, str]) -> Usage:
    folder = context.new_folder()
    for file in files:
        shutil.copy(file, folder)
    used = usage.measure(context.clplay.command("check", folder, "--builtin"), PATIENCE, environment)
    if used.code or "checked in part" in used.output:
        raise BenchError(f"the check of the folder is not clean and whole:\n{used.output}")
    return used


def simulate_to_the_end(host: oclgrind.Host, variant: str) -> Usage:
    """Only the attempt that gets there counts."""
    for flags in ATTEMPTS:
        run = host.simulate(variant, LONGEST_SIMULATION, *flags)
        if run.code == 0:
            return run
    raise BenchError(f"Oclgrind cannot run {variant} to its end")


def simulate(context: Context, file: Path) -> Usage:
    """All variants, one after another."""
    record = (context.options.saved or context.raw_folder) / f"{file.stem}.oclgrind.json"
    if not context.options.saved:
        host = oclgrind.export(context.clplay, file, context.new_folder())
        if not host:
            raise BenchError(f"{file.name} cannot be exported")
        whole = usage.total([simulate_to_the_end(host, variant) for variant in host.variants])
        # Other work on the machine during so long a run must not count against it.
        kept = replace(whole, output="", elapsed=min(whole.elapsed, whole.cpu))
        record.write_text(json.dumps(asdict(kept)))
    try:
        return Usage(**json.loads(record.read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise BenchError(f"cannot read Oclgrind's run of {file.name}: {error}") from None


def measure(context: Context, file: Path) -> Sample:
    environment = context.with_new_cache()
    cold, warm = check(context, file, environment), check(context, file, environment)
    return Sample(file.name, cold, warm, simulate(context, file))


def lead(what: str, ours: list[Usage], theirs: list[Usage]) -> Row:
    leads = [other.elapsed / own.elapsed for own, other in zip(ours, theirs, strict=True)]
    own, other = usage.total(ours), usage.total(theirs)
    return Row(
        what,
        f"{duration(own.elapsed)}: {other.elapsed / own.elapsed:.1f}x, and {other.cpu / own.cpu:.1f}x in "
        f"processor time. Median sample {statistics.median(leads):.1f}x; "
        f"{sum(one >= LEAST_LEAD for one in leads)} reach {LEAST_LEAD}x, "
        f"and {sum(one < 1 for one in leads)} are slower",
        f"Oclgrind: {duration(other.elapsed)}",
        f"{LEAST_LEAD}x",
        other.elapsed >= LEAST_LEAD * own.elapsed,
    )


def listing(samples: list[Sample]) -> str:
    lines = ["| Sample | Cold | Warm | Memory | Oclgrind | Its memory |", "|---" * 6 + "|"]
    for one in samples:
        ours = [duration(one.cold.elapsed), duration(one.warm.elapsed), size(one.cold.peak_bytes)]
        theirs = [duration(one.oclgrind.elapsed), size(one.oclgrind.peak_bytes)]
        lines.append(f"| {' | '.join([one.name, *ours, *theirs])} |")
    return "\n".join(lines)


def on_samples(context: Context) -> Iterator[Row]:
    files = [file for file in sorted((REPOSITORY / "samples").glob("*.cl")) if file.stem not in LEFT_OUT]
    if context.options.quick and not context.options.file:
        files = [file for file in files if file.stem in QUICK_SAMPLES]
    samples = [measure(context, file) for file in context.options.chosen(files)]
    theirs = [one.oclgrind for one in samples]
    simulated, environment = usage.total(theirs), context.with_new_cache()
    for state in ("cold", "a second time"):
        together = check_together(context, files, environment)
        ratio = simulated.elapsed / together.elapsed
        yield Row(
            f"All work-groups of {len(samples)} samples as one folder, {state}",
            f"{duration(together.elapsed)}: {ratio:.1f}x, in {size(together.peak_bytes)}",
            f"Oclgrind: {duration(simulated.elapsed)}",
            f"{LEAST_LEAD}x",
            ratio >= LEAST_LEAD,
        )
    yield lead("One clplay for each file, cold", [one.cold for one in samples], theirs)
    yield lead("One clplay for each file, a second time", [one.warm for one in samples], theirs)
    largest = max(samples, key=lambda one: one.cold.peak_bytes)
    yield Row(
        "Peak memory of clplay and its workers, compiler included",
        f"{size(largest.cold.peak_bytes)} ({largest.name})",
        f"Oclgrind: {size(usage.total(theirs).peak_bytes)}",
        details=(listing(samples),),
    )
