"""The command line."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

from .errors import BenchError

CORES = len(os.sched_getaffinity(0))
REPOSITORY = Path(__file__).resolve().parent.parent

# Each count's default, its value under --quick, and its meaning.
COUNTS = {
    "repeats": (5, 1, "edits or launches behind each median"),
    "large_repeats": (2, 1, "runs of each peer script and large job, of which the best counts"),
    "trials": (300, 6, "trials of identical kernels, quiet and again loaded"),
    "at_once": (4, 2, "clplay processes that share the loaded trials on a CPU device"),
    "detections": (20, 2, "trials of a true difference"),
    "saves": (1000, 30, "saves in the soak"),
    "mutants": (10, 1, "mutants drawn from each function"),
    "jobs": (CORES, CORES, "clplay processes that share the mutants"),
}


@dataclass(frozen=True)
class Options:
    suite: str
    binary: Path
    platform: str | None
    device: str | None
    only: list[str]
    quick: bool
    seed: int
    repeats: int
    large_repeats: int
    trials: int
    at_once: int
    detections: int
    saves: int
    mutants: int
    jobs: int
    sources: Path
    file: list[str] | None
    clean: Path | None
    save_clean: Path | None
    save: Path | None
    saved: Path | None

    def chosen(self, files: list[Path]) -> list[Path]:
        """Those that --file names, or all."""
        stems = [file.stem for file in files]
        for name in self.file or ():
            if name not in stems:
                raise BenchError(f"there is no file `{name}`; choose from {', '.join(stems)}")
        return [file for file in files if not self.file or file.stem in self.file]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse(suites: dict[str, list[str]]) -> Options:
    parser = argparse.ArgumentParser(
        prog="bench",
        description="Measures clplay and prints a Markdown table.",
        epilog="rows:\n" + "\n".join(f"  {suite}: {', '.join(rows)}" for suite, rows in suites.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--binary", type=Path, required=True, metavar="PATH", help="a release build")
    parser.add_argument("--platform", metavar="P", help="as for clplay")
    parser.add_argument("--device", metavar="D", help="as for clplay")
    parser.add_argument("--only", action="append", metavar="ROW", help="only this row; repeatable")
    parser.add_argument("--file", action="append", metavar="NAME", help="only this kernel file; repeatable")
    parser.add_argument("--quick", action="store_true", help="small sizes and counts, as a smoke test")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="seed of saves and mutants (default 0)"
    )
    for name, (default, _, meaning) in COUNTS.items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=count, metavar="N", help=f"{meaning} (default {default})")
    mutation = parser.add_argument_group("mutation")
    mutation.add_argument(
        "--sources", type=Path, default=REPOSITORY, metavar="DIR", help="holds samples/ and exercises/"
    )
    mutation.add_argument(
        "--save-clean", type=Path, metavar="FILE", help="list the mutants that a GPU may run"
    )
    mutation.add_argument("--clean", type=Path, metavar="FILE", help="run only the mutants on that list")
    raw = parser.add_argument_group(
        "counters, causes, tuning, profile's delay and checker's samples"
    ).add_mutually_exclusive_group()
    raw.add_argument("--save", type=Path, metavar="DIR", help="keep what was measured")
    raw.add_argument("--saved", type=Path, metavar="DIR", help="judge what was kept, without a GPU")

    given = parser.parse_args()
    for name, (default, quick, _) in COUNTS.items():
        setattr(given, name, getattr(given, name) or (quick if given.quick else default))
    rows = suites[given.suite]
    given.only = given.only or rows
    for row in given.only:
        if row not in rows:
            parser.error(f"{given.suite} has no row `{row}`; choose from {', '.join(rows)}")
    if not given.binary.is_file():
        parser.error(f"{given.binary} is not a file; build it with `cargo build --release`")
    given.binary = given.binary.resolve()
    return Options(**vars(given))
