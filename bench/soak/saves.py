"""The seeded run of saves. Each names itself in its first line, and in the values that it writes."""

import random
import re
from dataclasses import dataclass
from enum import Enum

MARKER = re.compile(r"// soak (\d+)\b")
# Seven million and the save's number. The source spells it otherwise, so only a result matches.
VALUE = re.compile(r"(?<![\d.,])7,?(0\d\d),?(\d{3})(?![\d,])")


class Kind(Enum):
    """Each value is what the UI must say of such a save. No source holds these words."""

    GOOD = r"1/1 verified"
    BAD_CODE = r"undeclared"
    BAD_DIRECTIVE = r"unknown directive"
    CRASHING = r"crash|out of bounds"
    HANGING = r"time-?out|timed out"
    OVERRUNNING = r"out\[64\]"


WEIGHTS = {
    Kind.GOOD: 72,
    Kind.BAD_CODE: 9,
    Kind.BAD_DIRECTIVE: 4,
    Kind.CRASHING: 5,
    Kind.HANGING: 5,
    Kind.OVERRUNNING: 5,
}
# Most saves differ in directives alone, which needs no compile.
USUAL_BODIES = 4
NEW_BODY_CHANCE = 0.02
BURST_CHANCE = 0.3


@dataclass(frozen=True)
class Save:
    number: int
    kind: Kind
    body: int = 0
    by_rename: bool = True
    # Seconds until the next save of a burst. None waits for this one's result.
    gap: float | None = None

    def source(self) -> str:
        shift = {Kind.CRASHING: 1 << 50, Kind.OVERRUNNING: 1}.get(self.kind, 0)
        return f"""\
// soak {self.number}
//@ {"glboal" if self.kind is Kind.BAD_DIRECTIVE else "global"} 64
//@ let tag = {self.number}
//@ arg shift = {shift}
//@ arg spin = {int(self.kind is Kind.HANGING)}
//@ arg out[64]
//@ expect out = 7 * 1000 * 1000 + tag
kernel void stamp{self.body}(volatile global int *out, int tag, long shift, int spin) {{
    size_t i = get_global_id(0) + shift;
    out[i] = 7 * 1000 * 1000 + {"tga" if self.kind is Kind.BAD_CODE else "tag"};
    while (spin && out[i]) {{}}
}}
"""


def draw(rng: random.Random, number: int) -> Save:
    return Save(
        number,
        kind=rng.choices(list(WEIGHTS), list(WEIGHTS.values()))[0],
        body=USUAL_BODIES + number if rng.random() < NEW_BODY_CHANCE else rng.randrange(USUAL_BODIES),
        by_rename=rng.random() < 0.5,
        gap=rng.uniform(0, 0.03) if rng.random() < BURST_CHANCE else None,
    )


def marked_save(screen: str) -> int | None:
    found = MARKER.search(screen)
    return int(found[1]) if found else None


def saves_with_values(screen: str) -> set[int]:
    return {int(thousands + units) for thousands, units in VALUE.findall(screen)}
