"""The files that are broken and rewritten."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import BenchError
from .references import REFERENCES

SAMPLES, SOLUTIONS = "samples", "exercises/solutions"
# Few devices run the first two, and what the last is about is in no buffer.
LEFT_OUT = ("pipes", "device_enqueue", "printf")
NUMBER = re.compile(r"^//@ (?:let|define) (\w+) = (-?[\d.]+)(K|M|) *(?://.*)?$", re.MULTILINE)
SUFFIXES = {"": 1, "K": 2**10, "M": 2**20}


@dataclass(frozen=True)
class Subject:
    name: str
    source: str
    directives: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        return [word for directive in self.directives for word in ("-e", directive)]

    @property
    def numbers(self) -> dict[str, float]:
        """The values of its plain `let` and `define` lines."""
        return {
            name: float(digits) * SUFFIXES[suffix] for name, digits, suffix in NUMBER.findall(self.source)
        }


def load(root: Path, names: list[str] | None) -> list[Subject]:
    """Every sample needs a reference, while a solution takes part only if it has one."""
    paths = sorted((root / SAMPLES).glob("*.cl"))
    paths += [path for path in sorted((root / SOLUTIONS).glob("*.cl")) if path.stem in REFERENCES]
    found = {path.stem: Subject(path.stem, path.read_text()) for path in paths if path.stem not in LEFT_OUT}
    if not found:
        raise BenchError(f"{root} has no kernels in {SAMPLES} or {SOLUTIONS}")
    for name in names or ():
        if name not in found:
            raise BenchError(f"there is no file `{name}`; choose from {', '.join(found)}")
    return [found[name] for name in names or found]
