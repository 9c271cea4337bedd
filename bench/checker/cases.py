"""The labelled kernels of tests/checks, and whether a checker's findings agree with a label."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ..options import REPOSITORY

FOLDER = REPOSITORY / "tests/checks"
MARK = re.compile(r"// fault: (\w+) ?(.*)")


class Verdict(Enum):
    ON_ITS_LINE = "found on its line"
    ELSEWHERE = "found, but not on its line"
    MISSED = "missed"
    PASSED = "passed"
    FALSE_ALARM = "false alarm"
    CANNOT_RUN = "cannot run"


@dataclass(frozen=True)
class Finding:
    # As in a mark, or empty for any other kind.
    kind: str
    lines: frozenset[int]
    text: str


@dataclass(frozen=True)
class Case:
    file: Path
    name: str
    # Empty for a right kernel.
    kind: str
    lines: frozenset[int]

    @property
    def title(self) -> str:
        return f"{self.file.relative_to(FOLDER)}: {self.name}"

    def judge(self, findings: list[Finding] | None) -> Verdict:
        """No list means that the checker could not run the case."""
        if findings is None:
            return Verdict.CANNOT_RUN
        if not self.kind:
            return Verdict.FALSE_ALARM if findings else Verdict.PASSED
        # An image that is both read and written may as well be called a race.
        kinds = ("image", "race") if self.kind == "image" else (self.kind,)
        fitting = [finding for finding in findings if finding.kind in kinds]
        if any(self._is_on_its_line(finding) for finding in fitting):
            return Verdict.ON_ITS_LINE
        return Verdict.ELSEWHERE if fitting else Verdict.MISSED

    def _is_on_its_line(self, finding: Finding) -> bool:
        return self.lines <= finding.lines if self.kind == "race" else bool(self.lines & finding.lines)


def files(only_safe: bool) -> list[Path]:
    """The safe ones neither stray nor diverge."""
    found = sorted(FOLDER.glob("*/*.cl"))
    return [file for file in found if not only_safe or file.name.startswith(("races_", "sharing_"))]


def read(file: Path) -> list[Case]:
    cases: list[Case] = []
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if line.startswith("//@ variant "):
            cases.append(Case(file, line.split()[2], "", frozenset()))
        elif mark := MARK.search(line):
            cases[-1] = Case(file, cases[-1].name, mark[1], cases[-1].lines | {number})
    return cases


def kind_of(text: str, words: dict[str, str]) -> str:
    """The first kind whose pattern is in the text."""
    return next((kind for kind, pattern in words.items() if re.search(pattern, text)), "")
