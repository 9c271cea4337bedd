"""Makes the saves into one running UI, and takes stock after a tenth of them and at the end."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import clplay, processes, terminal
from ..context import Context
from ..errors import BenchError
from ..table import Row
from ..terminal import Frame
from . import saves
from .saves import Kind, Save
from .witness import Witness

FLAGS = ("--timeout", "0.3", "--time", "0.02")
GROWTH_LIMIT = 20e6


@dataclass(frozen=True)
class Stock:
    workers: int
    descriptors: int
    own_bytes: int
    worker_bytes: int


class Session:
    def __init__(self, ui: terminal.Terminal, path: Path, seed: int) -> None:
        self.witness = Witness()
        self.kinds: Counter[Kind] = Counter()
        self._ui = ui
        self._path = path
        self._rng = random.Random(seed)
        self._births: dict[int, str | None] = {}

    def save_until(self, last: int) -> Stock:
        """Ends on a good save, so that one stock can be compared with another."""
        for number in range(self.kinds.total() + 1, last):
            self._save(saves.draw(self._rng, number))
        self._save(Save(last, Kind.GOOD))
        pid = self._ui.process.pid
        processes.wait_until_quiet(pid, window=0.5)
        workers = self._note_workers()
        return Stock(
            len(workers),
            processes.descriptors(pid),
            processes.allocated_bytes([pid]),
            processes.allocated_bytes(workers),
        )

    def survivors(self) -> int:
        return sum(birth is not None and processes.birth(pid) == birth for pid, birth in self._births.items())

    def _note_workers(self) -> list[int]:
        workers = processes.family(self._ui.process.pid)[1:]
        self._births.update({pid: processes.birth(pid) for pid in workers})
        return workers

    def _save(self, save: Save) -> None:
        self.kinds[save.kind] += 1
        if save.by_rename:
            clplay.save(self._path, save.source())
        else:
            self._path.write_text(save.source())
        if save.gap is not None:
            time.sleep(save.gap)
            return

        def has_ended(frame: Frame) -> bool:
            self.witness.see(frame)
            return frame.is_idle and saves.marked_save(frame.text) == save.number

        self.witness.see_ending(save, self._ui.wait_for(f"the end of save {save.number}", has_ended, 60))
        self._note_workers()


def soak(context: Context) -> Iterator[Row]:
    if not context.is_cpu:
        raise BenchError("the soak runs crashing and endless kernels, so give it a CPU with --device")
    total = max(context.options.saves, 10)
    path, temporary = context.new_file(Save(0, Kind.GOOD).source()), context.new_folder()
    with terminal.launch(context.clplay.command(path, *FLAGS), TMPDIR=str(temporary)) as ui:
        ui.wait_for("the first result", lambda frame: frame.save == 1 and frame.is_idle)
        ui.press("3")
        session = Session(ui, path, context.options.seed)
        early, late = session.save_until(total // 10), session.save_until(total)
    mix = ", ".join(f"{session.kinds[kind]} {kind.name.lower().replace('_', ' ')}" for kind in Kind)
    status = ui.process.returncode
    yield Row(
        f"{total} saves ({mix})", f"ran until `q`, exit {status}", target="never exits", met=status == 0
    )
    yield from screen_rows(session.witness)
    yield from stock_rows(early, late, total // 10)
    survivors, litter = session.survivors(), len(list(temporary.iterdir()))
    yield Row(
        "Left after quitting",
        f"{survivors} processes, {litter} temporary files",
        target="none",
        met=survivors == litter == 0,
    )


def screen_rows(witness: Witness) -> Iterator[Row]:
    yield Row(
        "Frames with a result under the wrong save",
        f"{witness.misattributed} of {witness.frames_with_values}",
        target="none",
        met=witness.misattributed == 0 and witness.frames_with_values > 0,
    )
    yield Row(
        "Awaited saves that ended without their values or their fault",
        f"{witness.wrong_endings} of {witness.endings}",
        target="none",
        met=witness.wrong_endings == 0,
    )


def stock_rows(early: Stock, late: Stock, early_saves: int) -> Iterator[Row]:
    then = f"after {early_saves} saves:"
    for what, before, after in (
        ("Workers at the end", early.workers, late.workers),
        ("The UI's descriptors at the end", early.descriptors, late.descriptors),
    ):
        yield Row(what, str(after), f"{then} {before}", "no more", after <= before)
    growth = late.own_bytes - early.own_bytes
    yield Row(
        "The UI's memory at the end",
        f"{late.own_bytes / 1e6:.1f} MB ({growth / 1e6:+.1f})",
        f"{then} {early.own_bytes / 1e6:.1f} MB",
        "grows by under 20 MB",
        growth < GROWTH_LIMIT,
    )
    yield Row(
        "The workers' memory at the end",
        f"{late.worker_bytes / 1e6:.1f} MB",
        f"{then} {early.worker_bytes / 1e6:.1f} MB",
    )
