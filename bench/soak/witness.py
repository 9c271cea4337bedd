"""Reads every frame of the soak, and notes each that misleads."""

import re
import sys

from ..terminal import Frame
from . import saves

SCREENS_PRINTED = 3
STALE = re.compile(r"stale, from save (\d+)")


class Witness:
    def __init__(self) -> None:
        self.frames_with_values = 0
        self.misattributed = 0
        self.endings = 0
        self.wrong_endings = 0
        # Saves in a burst may merge, so the header's count and the markers drift apart.
        self._markers: dict[int, int] = {}

    def see(self, frame: Frame) -> None:
        """Values belong to the save that the header names, or to the one that their stale mark names."""
        marker, shown = saves.marked_save(frame.text), saves.saves_with_values(frame.text)
        if marker is None or not shown:
            return
        self.frames_with_values += 1
        stale = STALE.search(frame.text)
        owner = self._markers.setdefault(int(stale[1]) if stale else frame.save, min(shown))
        if shown != {owner} or (not stale and owner != marker):
            self.misattributed += 1
            self._print(f"values of {sorted(shown)} under save {marker}", frame)

    def see_ending(self, save: saves.Save, frame: Frame) -> None:
        self.endings += 1
        is_right = re.search(save.kind.value, frame.text, re.IGNORECASE) is not None
        if save.kind is saves.Kind.GOOD:
            is_right &= saves.saves_with_values(frame.text) == {save.number} and "stale" not in frame.text
        if not is_right:
            self.wrong_endings += 1
            self._print(f"save {save.number} did not end as {save.kind.name}", frame)

    def _print(self, problem: str, frame: Frame) -> None:
        is_early = self.misattributed + self.wrong_endings <= SCREENS_PRINTED
        print(f"{problem}\n{frame.text}" if is_early else problem, file=sys.stderr)
