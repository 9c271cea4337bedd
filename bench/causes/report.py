"""The experiment, and what it prints."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from ..clplay import Result
from ..context import Context
from ..errors import BenchError
from ..options import REPOSITORY
from ..table import Row
from . import pairs, truth
from .pairs import Job, Pair
from .truth import Cause

# These have one variant each, and are not for a GPU.
LEFT_OUT = ("device_enqueue", "pipes")
# What a quantity in an explanation stands for, where the slower variant has more of it.
MORE = {
    "global_sectors": {Cause.UNCOALESCED, Cause.GLOBAL_TRAFFIC},
    "global_requests": {Cause.GLOBAL_TRAFFIC},
    "local_passes": {Cause.BANKS, Cause.LOCAL_TRAFFIC},
    "conflict_ways": {Cause.BANKS},
    "constant_passes": {Cause.CONSTANT},
    "global_atomics": {Cause.ATOMICS},
    "local_atomics": {Cause.ATOMICS},
    "atomic_collisions": {Cause.ATOMICS},
    "image_accesses": {Cause.IMAGES},
    "barriers": {Cause.BARRIERS},
    "private_indexed": {Cause.PRIVATE},
    "vector_lanes_stored": {Cause.PRIVATE},
    "instructions": {Cause.WORK},
}
LESS = {
    "groups": {Cause.IDLE_UNITS},
    "warps": {Cause.IDLE_UNITS},
    "occupancy": {Cause.IDLE_UNITS},
    "active_lanes": {Cause.DIVERGENCE},
}


@dataclass(frozen=True)
class Judged:
    pair: Pair
    causes: set[Cause]
    said: str
    # For each difference that is given as a cause, whether it is one.
    hits: list[bool]


def true_causes(context: Context) -> Iterator[Row]:
    options = context.options
    samples = [file for file in sorted((REPOSITORY / "samples").glob("*.cl")) if file.stem not in LEFT_OUT]
    files = options.chosen(samples)
    jobs = [Job(file, is_enlarged=False) for file in files]
    if options.saved or not (context.is_cpu or options.quick):
        jobs = [Job(file, is_enlarged=True) for file in files if file.stem in pairs.ENLARGED] + jobs
    if not options.saved:
        for job in jobs:
            try:
                pairs.measure(context, job)
            except (BenchError, subprocess.TimeoutExpired) as error:
                print(f"{job.name}: {error}", file=sys.stderr)
    yield from rows({job: pairs.read(job, options.saved or context.raw_folder) for job in jobs})


def rows(results: dict[Job, list[Result]]) -> Iterator[Row]:
    ran = {job: runs for job, runs in results.items() if runs and runs[0]["exit_code"] == 0}
    if not ran:
        raise BenchError("no sample has a profiled run")
    device = next(iter(ran.values()))[0]["device"]
    is_gpu = device["type"] == "gpu"
    missing = [job.name for job in results if job not in ran and (is_gpu or not job.is_enlarged)]
    if missing:
        yield Row("Samples without a good run", ", ".join(missing), target="none", met=False)
    judged = [judge(pair, runs) for job, runs in ran.items() for pair in pairs.far_apart(job, runs[0])]
    named = sum(any(one.hits) for one in judged)
    yield Row(
        f"Pairs {pairs.LEAST_RATIO}x apart on {device['name']}, for which a true cause is named",
        f"{named} of {len(judged)}",
        target="9 in 10 on a GPU",
        met=bool(judged) and 10 * named >= 9 * len(judged) if is_gpu else None,
        details=(listing(judged),),
    )
    yield Row("Those whose first cause is true", str(sum(one.hits[:1] == [True] for one in judged)))
    yield Row(
        "Those with only false causes", str(sum(bool(one.hits) and not any(one.hits) for one in judged))
    )


def judge(pair: Pair, runs: list[Result]) -> Judged:
    causes = truth.causes(pair.job.file.stem, pair.slower, pair.faster, pair.job.is_enlarged)
    variant = pair.answer(runs)
    explanation = variant and variant["profile"] and variant["profile"]["explanation"]
    if not variant or not explanation:
        return Judged(pair, causes, "nothing", [])
    is_slower = variant["name"] == pair.slower
    given = explanation["differences"] if explanation["explains"] else []
    hits = [bool(causes & meaning(difference, is_slower)) for difference in given]
    return Judged(pair, causes, f"`{variant['name']}`: {explanation['message']}", hits)


def meaning(difference: Result, is_slower: bool) -> set[Cause]:
    has_more = difference["variant"] > difference["baseline"]
    return (MORE if has_more == is_slower else LESS).get(difference["quantity"], set())


def listing(judged: list[Judged]) -> str:
    lines = ["| Sample | Slower | Faster | Ratio | True causes (model-labelled) | clplay says | True |"]
    lines.append("|---" * 7 + "|")
    for one in judged:
        pair, causes = one.pair, ", ".join(cause.value for cause in Cause if cause in one.causes)
        verdict = "yes" if any(one.hits) else "**no**"
        cells = (pair.job.name, pair.slower, pair.faster, f"{pair.ratio:.1f}x", causes, one.said, verdict)
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)
