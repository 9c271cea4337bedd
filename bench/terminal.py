"""Runs the real UI in a pseudo-terminal, and tells when each frame arrived and what it showed."""

import os
import queue
import re
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from . import processes
from .clplay import PATIENCE
from .errors import BenchError

COLUMNS, ROWS = 160, 48
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
# Every draw ends by hiding or showing the cursor.
FRAME_END = re.compile(rb"\x1b\[\?25[hl]")
# What a plain terminal answers when asked for its kind, its health and its cursor.
ANSWERS = {b"\x1b[c": b"\x1b[?62c", b"\x1b[5n": b"\x1b[0n", b"\x1b[6n": b"\x1b[1;1R"}
# Only the text is read, and colours are most of the emulator's work.
COLOURS = re.compile(rb"\x1b\[[\d;:]*m")


@dataclass(frozen=True)
class Frame:
    arrived: float
    lines: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def save(self) -> int:
        found = re.search(r"\bsave (\d+)", self.lines[0])
        return int(found[1]) if found else 0

    @property
    def verified(self) -> int:
        """Those that have passed. The header counts a baseline, and one without checks, apart."""
        return sum(map(int, re.findall(r"(\d+)(?:/\d+)? (?:verified|baseline|ran)", self.lines[0])))

    @property
    def is_idle(self) -> bool:
        return re.search(r"\bidle\b", self.lines[0]) is not None


class Terminal:
    """A thread stamps frames as they come, so the slow emulator never adds to a figure."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        try:
            import pyte
        except ImportError:
            raise BenchError("pyte is missing: install it, or put it and wcwidth on PYTHONPATH") from None
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._pending: queue.Queue[tuple[float, bytes]] = queue.Queue()
        self.frame = Frame(0, ("",) * ROWS)
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (ROWS, COLUMNS))
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.launched = time.perf_counter()
        try:
            self.process = subprocess.Popen(
                command, stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True
            )
        finally:
            os.close(slave)

    def press(self, key: str) -> float:
        moment = time.perf_counter()
        os.write(self._master, key.encode())
        return moment

    def wait_for(self, what: str, is_wanted: Callable[[Frame], bool], patience: float = PATIENCE) -> Frame:
        """The first frame that is wanted, from the current one on."""
        deadline = time.perf_counter() + patience
        while not is_wanted(self.frame):
            try:
                self._show(*self._pending.get(timeout=0.2))
            except queue.Empty:
                if self.process.poll() is not None:
                    problem = f"the UI exited with {self.process.returncode} before {what}"
                    raise BenchError(f"{problem}\n{self.frame.text}") from None
            if time.perf_counter() > deadline:
                raise BenchError(f"waited {patience} s for {what}\n{self.frame.text}")
        return self.frame

    def wait_until_idle(self, save: int, variants: int) -> None:
        frame = self.wait_for(f"the end of save {save}", lambda frame: frame.save == save and frame.is_idle)
        if frame.verified != variants:
            raise BenchError(f"the UI verified {frame.verified} of {variants} variants\n{frame.text}")
        processes.wait_until_quiet(self.process.pid)

    def catch_up(self) -> None:
        while not self._pending.empty():
            self._show(*self._pending.get())

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self.press("q")
            self.process.wait(5)
        processes.stop(self.process)
        self._reader.join(5)
        os.close(self._master)

    def _read(self) -> None:
        unfinished = b""
        # Reading fails once the UI has closed its end.
        with suppress(OSError):
            while chunk := os.read(self._master, 1 << 16):
                arrived = time.perf_counter()
                for question, answer in ANSWERS.items():
                    if question in chunk:
                        os.write(self._master, answer)
                *frames, unfinished = FRAME_END.split(unfinished + chunk)
                for frame in frames:
                    self._pending.put((arrived, frame))
        self._pending.put((time.perf_counter(), unfinished))

    def _show(self, arrived: float, output: bytes) -> None:
        self._stream.feed(COLOURS.sub(b"", output))
        lines = list(self.frame.lines)
        for row in self._screen.dirty:
            cells = self._screen.buffer[row]
            lines[row] = "".join([cells[column].data for column in range(COLUMNS)]).rstrip()
        self._screen.dirty.clear()
        self.frame = Frame(arrived, tuple(lines))


@contextmanager
def launch(command: list[str], **variables: str) -> Iterator[Terminal]:
    environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    for variable in ("NO_COLOR", "TMUX", "LC_ALL"):
        environment.pop(variable, None)
    terminal = Terminal(command, environment | variables)
    try:
        yield terminal
    finally:
        terminal.close()
