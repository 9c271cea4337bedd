"""Draws the mutants of a file: equally many from each function, and of each kind in turn."""

import difflib
import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from . import tokens
from .operators import KINDS
from .subjects import Subject


@dataclass(frozen=True)
class Change:
    """A mutant or a rewrite."""

    subject: Subject
    what: str
    source: str
    # None for a change in a helper, which any kernel may use.
    kernel: str | None = None

    @property
    def digest(self) -> str:
        return digest(self.source, *self.subject.flags)

    def diff(self) -> str:
        lines = difflib.unified_diff(self.subject.source.splitlines(), self.source.splitlines(), n=0)
        return "\n".join(line.rstrip() for line in itertools.islice(lines, 2, None))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def draw(subject: Subject, per_function: int, seed: int) -> Iterator[Change]:
    for body in tokens.bodies(subject.source):
        kinds = [shuffled(subject, body, kind, seed) for kind in KINDS]
        in_turn = (change for turn in itertools.zip_longest(*kinds) for change in turn if change)
        distinct = {change.source: change for change in in_turn}
        yield from itertools.islice(distinct.values(), per_function)


def shuffled(subject: Subject, body: tokens.Body, kind: str, seed: int) -> list[Change]:
    """The order depends only on this body's code, so an edit elsewhere leaves its mutants as they are."""
    edits = [edit for at in range(len(body.tokens)) for edit in KINDS[kind](body, at)]
    order = sorted(range(len(edits)), key=lambda number: digest(seed, body.name, kind, number))
    kernel = body.name if body.is_kernel else None
    what = f"{kind} in {body.name}"
    return [Change(subject, what, edits[number].apply(subject.source), kernel) for number in order]
