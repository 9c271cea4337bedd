"""The experiment, and what it prints."""

from collections.abc import Iterator
from pathlib import Path

from ..clplay import require_ok
from ..context import Context
from ..options import REPOSITORY
from ..table import Row
from . import cuda, nsight, records
from .records import Counters

KERNELS = REPOSITORY / "tests/counters"
# The model counts what the source says, and these kernels invite a compiler to do something else.
WITHOUT_TARGET = "natural"


def against_hardware(context: Context) -> Iterator[Row]:
    files = context.options.chosen(sorted(KERNELS.glob("*.cl")))
    folder = context.options.saved
    if not folder:
        folder = context.raw_folder
        yield from measure(context, files, folder)
    for file in files:
        result = require_ok(context.clplay.attempt("profile", file, "--once"))
        modelled = {one["name"]: one["profile"]["totals"] for one in result["variants"] if one["profile"]}
        has_target = file.stem != WITHOUT_TARGET
        yield compare(f"The model, for {file.name}", modelled, records.read(folder, file), has_target)


def measure(context: Context, files: list[Path], folder: Path) -> Iterator[Row]:
    launches = cuda.write_program(context.clplay, files, folder)
    counted, differing = nsight.measure(launches, folder)
    pairs = list(zip(launches, counted, strict=True))
    for file in files:
        records.write(folder, file, {launch.variant: found for launch, found in pairs if launch.file == file})
    yield Row(
        "Kernels with the same outputs in CUDA as in clplay",
        f"{len(launches) - len(differing)} of {len(launches)}",
        target="all",
        met=not differing,
        details=tuple(f"Other outputs in CUDA: `{name}`" for name in differing),
    )
    for file in files:
        if file.stem == records.CONTROL:
            what = f"This GPU against the record, for {file.name}"
            yield compare(what, records.read(folder, file), records.read(KERNELS, file), has_target=True)


def compare(what: str, got: dict[str, Counters], wanted: dict[str, Counters], has_target: bool) -> Row:
    names = list(wanted | got)
    faults = [
        f"- `{name}`: {fault}" for name in names if (fault := differences(got.get(name), wanted.get(name)))
    ]
    return Row(
        what,
        f"{len(names) - len(faults)} of {len(names)} equal in all eight counters",
        target="all" if has_target else "",
        met=not faults if has_target else None,
        details=("\n".join([f"{what}:\n", *faults]),) if faults else (),
    )


def differences(got: Counters | None, wanted: Counters | None) -> str:
    if got is None or wanted is None:
        return "no figures" if wanted else "not in the record"
    return "; ".join(
        f"{name} {got[name]} for {count}" for name, count in wanted.items() if got[name] != count
    )
