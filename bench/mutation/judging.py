"""Runs changed files, and sets clplay's verdict on each beside that of the reference."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby
from pathlib import Path

import numpy as np

from ..clplay import Result, Watcher
from ..context import Context
from ..errors import BenchError
from .exact import CLEARLY, Buffers, worst_error
from .mutants import Change
from .references import KEEPING_INPUTS, REFERENCES, Given
from .subjects import Subject

# Changes that share one clplay process. A new process costs several builds.
BATCH = 24
# Seconds. Many mutants hang on a CPU; a GPU gets none of those, but its jobs wait for each other.
CPU_TIMEOUT, GPU_TIMEOUT = 1, 10


class Truth(Enum):
    WRONG = "wrong"
    RIGHT = "right on these inputs"
    CLOSE = "too close to call"
    FAULT = "crashed, hung or overran"
    UNBUILT = "did not build"
    UNSEEN = "not run by this device, or not dumped"


@dataclass(frozen=True)
class Judged:
    change: Change
    truth: Truth
    exit_code: int
    errors: list[str]


def errors_of(result: Result) -> list[str]:
    return [found["message"] for found in result["diagnostics"] if found["severity"] == "error"]


class Session:
    """One file under `clplay run --watch`, which starts out unchanged."""

    def __init__(self, subject: Subject, watcher: Watcher, dump: Path, inputs: Path) -> None:
        self._subject, self._watcher, self._dump = subject, watcher, dump
        variants = watcher.first["variants"]
        ran = [variant["name"] for variant in variants if variant["status"] in ("ok", "mismatch")]
        self._skipped = {variant["name"] for variant in variants if variant["status"] == "skipped"}
        reference = REFERENCES[subject.name]
        self._wanted = {name: reference(Given(name, load(inputs / name), subject.numbers)) for name in ran}
        self.original = self._judge(Change(subject, "unchanged", subject.source), watcher.first)
        if self.original.truth != Truth.RIGHT:
            raise BenchError(
                f"the reference does not confirm {subject.name}.cl: {self.original.truth.value}\n"
                + "\n".join(self.original.errors)
            )

    def run(self, change: Change) -> Judged:
        if change.kernel in self._skipped:
            return Judged(change, Truth.UNSEEN, 0, [])
        shutil.rmtree(self._dump, ignore_errors=True)
        return self._judge(change, self._watcher.save(change.source)[0])

    def is_sound(self) -> bool:
        """Whether the unchanged file still does as it did. A stray local write can harm a worker."""
        again = self.run(replace(self.original.change, source=self._subject.source + "\n"))
        return (again.truth, again.exit_code) == (self.original.truth, self.original.exit_code)

    def _judge(self, change: Change, result: Result) -> Judged:
        return Judged(change, self._truth(result), result["exit_code"], errors_of(result))

    def _truth(self, result: Result) -> Truth:
        statuses = {variant["status"] for variant in result["variants"]}
        if "build_error" in statuses:
            return Truth.UNBUILT
        if statuses - {"ok", "mismatch", "skipped"}:
            return Truth.FAULT
        if not self._wanted or not all((self._dump / name).is_dir() for name in self._wanted):
            return Truth.UNSEEN
        error = max(worst_error(wanted, load(self._dump / name)) for name, wanted in self._wanted.items())
        return Truth.RIGHT if error <= 1 else Truth.WRONG if error > CLEARLY else Truth.CLOSE


def load(folder: Path) -> Buffers:
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


@contextmanager
def open_session(context: Context, subject: Subject) -> Iterator[Session]:
    if subject.name not in REFERENCES:
        raise BenchError(f"{subject.name}.cl has no reference; add one to bench/mutation/references.py")
    path, folder = context.new_file(subject.source), context.new_folder()
    flags = ["--once", f"--timeout={CPU_TIMEOUT if context.is_cpu else GPU_TIMEOUT}", *subject.flags]
    inputs = dump = folder / "dump"
    if directive := KEEPING_INPUTS.get(subject.name):
        inputs = folder / "inputs"
        context.clplay.attempt("run", path, *flags, "-e", directive, f"--dump={inputs}")
    with context.clplay.watch(path, *flags, f"--dump={dump}", must_pass=False) as watcher:
        yield Session(subject, watcher, dump, inputs)
    shutil.rmtree(folder)


def judge_batch(context: Context, changes: list[Change], must_pass: bool) -> list[Judged]:
    subject = changes[0].subject
    with open_session(context, subject) as session:
        if must_pass and session.original.exit_code != 0:
            raise BenchError(f"clplay fails the unchanged {subject.name}.cl: {session.original.errors}")
        judged = [session.run(change) for change in changes]
        if len(changes) == 1 or session.is_sound():
            return judged
    return [alone for change in changes for alone in judge_batch(context, [change], must_pass)]


def judge(context: Context, changes: list[Change], *, must_pass: bool) -> list[Judged]:
    """`must_pass` is about the unchanged files: if clplay fails those, failing a mutant shows nothing."""
    by_subject = [list(group) for _, group in groupby(changes, lambda change: change.subject)]
    batches = [group[at : at + BATCH] for group in by_subject for at in range(0, len(group), BATCH)]
    with ThreadPoolExecutor(context.options.jobs) as pool:
        done = pool.map(lambda batch: judge_batch(context, batch, must_pass), batches)
        return [judged for batch in done for judged in batch]
