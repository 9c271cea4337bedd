"""Reads every frame of the soak, and notes each that misleads."""

import re
import sys

from ..terminal import Frame
from . import saves

SCREENS_PRINTED = 3


class Witness:
    def __init__(self) -> None:
        self.frames_with_values = 0
        self.misattributed = 0
        self.endings = 0
        self.wrong_endings = 0
        # Saves in a burst may merge, so the header's count and the markers drift apart.
        self._markers: dict[int, int] = {}

    def see(self, frame: Frame) -> None:
        """Unless marked stale, values belong to the source beside them and to one save in the header."""
        text = frame.text
        marker, shown = saves.marked_save(text), saves.saves_with_values(text)
        if marker is None or not shown:
            return
        self.frames_with_values += 1
        if "stale" not in text and (
            shown != {marker} or self._markers.setdefault(frame.save, marker) != marker
        ):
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
