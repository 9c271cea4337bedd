"""The two experiments, and what they print."""

import shlex
from collections import Counter
from collections.abc import Iterator

from ..context import Context
from ..errors import BenchError
from ..table import Row
from . import clean, mutants, rewrites, subjects
from .judging import Judged, Truth, judge
from .mutants import Change

LEAST_WRONG, LEAST_PERCENT, LEAST_REWRITES = 300, 99, 30


def wrong_mutants(context: Context) -> Iterator[Row]:
    options = context.options
    judged = judge(context, allowed_mutants(context), must_pass=True)
    wrong = [one for one in judged if one.truth == Truth.WRONG]
    survivors = [one for one in wrong if one.exit_code != 1]
    caught = len(wrong) - len(survivors)
    others = Counter(one.truth for one in judged if one.truth != Truth.WRONG)
    yield Row(
        "Mutants that the reference shows to be wrong",
        f"{len(wrong)} of {len(judged)}",
        "; ".join(f"{count} {truth.value}" for truth, count in others.most_common()),
        f"{LEAST_WRONG}",
        enough(context, len(wrong), LEAST_WRONG),
    )
    yield Row(
        "Wrong mutants that fail",
        f"{caught} of {len(wrong)}: {100 * caught / max(len(wrong), 1):.1f}%",
        target=f"{LEAST_PERCENT}%",
        met=bool(wrong) and 100 * caught >= LEAST_PERCENT * len(wrong),
        details=tuple(describe("Survived", one) for one in survivors),
    )
    # No target: a race, say, can be wrong in one launch and right in the one that is dumped.
    right = [one for one in judged if one.truth == Truth.RIGHT]
    failed = [one for one in right if one.exit_code != 0]
    yield Row(
        "Mutants that fail although their dump is right",
        f"{len(failed)} of {len(right)}",
        details=tuple(describe("Failed with a right dump", one) for one in failed),
    )
    if options.save_clean:
        listed = clean.save(context, judged, options.save_clean)
        listed_wrong = sum(one.truth == Truth.WRONG for one in listed)
        yield Row("Mutants saved as clean", f"{len(listed)}, of which {listed_wrong} are wrong")


def require_clean_list(context: Context) -> None:
    options = context.options
    if not context.is_cpu and (options.save_clean or not options.clean):
        raise BenchError(
            "this device is no CPU: give it --clean FILE, which a CPU run makes with --save-clean"
        )


def allowed_mutants(context: Context) -> list[Change]:
    options = context.options
    require_clean_list(context)
    files = subjects.load(options.sources, options.file)
    drawn = [mutant for file in files for mutant in mutants.draw(file, options.mutants, options.seed)]
    if not options.clean:
        return drawn
    listed = clean.read(options.clean)
    allowed = [mutant for mutant in drawn if mutant.digest in listed]
    if not options.quick and not options.file and len(allowed) < len(listed):
        raise BenchError(
            f"{options.clean} is for other sources, or another --seed or --mutants; save it again"
        )
    return allowed


def right_rewrites(context: Context) -> Iterator[Row]:
    require_clean_list(context)
    files = subjects.load(context.options.sources, context.options.file)
    changes = [change for file in files for change in rewrites.of(file)]
    judged = judge(context, changes[::10] if context.options.quick else changes, must_pass=False)
    right = [one for one in judged if one.truth == Truth.RIGHT]
    doubtful = [one for one in judged if one.truth != Truth.RIGHT]
    failed = [one for one in right if one.exit_code != 0]
    yield Row(
        "Rewrites that the reference shows to be right",
        f"{len(right)} of {len(judged)}",
        target=f"all, and {LEAST_REWRITES}",
        met=not doubtful and enough(context, len(right), LEAST_REWRITES),
        details=tuple(describe(f"Not confirmed ({one.truth.value})", one) for one in doubtful),
    )
    yield Row(
        "Right rewrites that fail",
        f"{len(failed)} of {len(right)}",
        target="0",
        met=not failed,
        details=tuple(describe("Failed although right", one) for one in failed),
    )


def enough(context: Context, count: int, least: int) -> bool | None:
    """Only a whole run can be held to a count."""
    return None if context.options.quick or context.options.file else count >= least


def describe(heading: str, judged: Judged) -> str:
    change = judged.change
    command = shlex.join([f"{change.subject.name}.cl", *change.subject.flags])
    errors = "".join(f"\n> {error}\n" for error in judged.errors[:1])
    title = f"{heading}: `{command}`, {change.what}, exit {judged.exit_code}"
    return f"{title}\n{errors}\n```diff\n{change.diff()}\n```"
