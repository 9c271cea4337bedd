"""The list of mutants that ran cleanly on a CPU. No others may run on a GPU, which they could hang."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..context import Context
from ..errors import BenchError
from . import tokens
from .judging import Judged, Truth, errors_of
from .mutants import Change

VERSION = 1
# What a CPU's guard pages do not cover: barriers, arrays outside buffers, images, and alignment.
UNGUARDED = re.compile(r"\b(?:local|constant|barrier|image2d_t)\b|\w \w+\[\d|\*\)")
# These change values, which is what a mutant is for.
HARMLESS = re.compile(r"data race|uninitialized value")
# The simulator takes too long over the default sizes. No local or private array depends on them.
SMALLER = {"matmul": ["-e", "let n = 128"], "vec_access": ["-e", "let n = 16"]}


def read(path: Path) -> set[str]:
    try:
        saved = json.loads(path.read_text())
        if saved["version"] == VERSION:
            return set(saved["mutants"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BenchError(f"cannot read the list of clean mutants in {path}: {error!r}") from None
    raise BenchError(f"{path} is not of version {VERSION}; make it again with --save-clean")


def save(context: Context, judged: list[Judged], path: Path) -> list[Judged]:
    """Mutants are listed by a hash of their whole text, so that an edited sample is no longer on the list."""
    ran = [one for one in judged if one.truth in (Truth.WRONG, Truth.RIGHT, Truth.CLOSE)]
    with ThreadPoolExecutor(context.options.jobs) as pool:
        verdicts = list(pool.map(lambda one: is_clean(context, one.change), ran))
    clean = [one for one, verdict in zip(ran, verdicts, strict=True) if verdict]
    digests = sorted(one.change.digest for one in clean)
    saved = {"version": VERSION, "device": context.device["name"], "mutants": digests}
    try:
        path.write_text(json.dumps(saved, indent=0) + "\n")
    except OSError as error:
        raise BenchError(f"cannot write {path}: {error.strerror}") from None
    return clean


def is_clean(context: Context, change: Change) -> bool:
    if not UNGUARDED.search(tokens.blank(tokens.COMMENT, change.source)):
        return True
    flags = [*change.subject.flags, *SMALLER.get(change.subject.name, [])]
    if change.kernel:
        flags += ["-k", change.kernel]
    try:
        result = context.clplay.attempt("check", context.new_file(change.source), *flags)
    except subprocess.TimeoutExpired:
        return False
    if not result["variants"] and result["device"] is None:
        raise BenchError(f"--save-clean needs `clplay check`: {errors_of(result)}")
    return result["exit_code"] in (0, 1) and all(HARMLESS.search(error) for error in errors_of(result))
