"""How soon the debugger draws a step."""

import re
from collections.abc import Iterator
from statistics import median

from .. import terminal
from ..context import Context
from ..options import REPOSITORY
from ..speed.frames import time_key
from ..table import Row, duration

FRAME = 0.016
# A sample and its variant. Both have local arrays, loops and groups of 256.
KERNELS = [("transpose", "tiled[PAD=1]"), ("matmul", "tiled")]
LATER_STEP = re.compile(r"step (?!1 of)[\d,]+ of")
PAGE_DOWN = "\x1b[6~"
# By line, round and barrier, both ways, and then on to another part of the timeline.
STEPS = (*[terminal.RIGHT] * 3, terminal.LEFT, "o", "O", "b", "B", PAGE_DOWN)


def keys(context: Context) -> Iterator[Row]:
    for sample, variant in KERNELS[: 1 if context.options.quick else None]:
        command = context.clplay.command(REPOSITORY / f"samples/{sample}.cl", "-k", variant, "--once")
        with terminal.launch(command) as ui:
            ui.wait_until_idle(1, 1)
            ui.press("D")
            ui.wait_for("the first step", lambda frame: "step 1 of" in frame.text)
            times = [time_key(ui, key) for key in STEPS * 9]
            ui.wait_for("a later step", lambda frame: bool(LATER_STEP.search(frame.text)), 10)
        yield Row(
            f"Key to frame, stepping through `{variant}` in {sample}.cl",
            f"{duration(median(times))} (slowest of {len(times)}: {duration(max(times))})",
            target=duration(FRAME),
            met=max(times) <= FRAME,
        )
