"""How soon the UI draws."""

import time
from collections.abc import Iterator
from statistics import median

from .. import blur, terminal
from ..context import Context
from ..errors import BenchError
from ..table import Row, duration, size

VIEWS = ("table", "hex", "plot", "histogram", "heatmap", "image", "difference")
ARROWS = (terminal.DOWN, terminal.RIGHT, terminal.UP, terminal.LEFT)
KEY_INTERVAL = 0.04


def first_frame(context: Context) -> Iterator[Row]:
    times = []
    for _ in range(context.options.repeats):
        path = context.new_file(blur.source(context.salt()))
        with terminal.launch(context.clplay.command(path)) as ui:
            time.sleep(0.1)
            frame = ui.wait_for("the first frame", lambda frame: bool(frame.lines[0] and frame.lines[-1]))
            times.append(frame.arrived - ui.launched)
    yield Row(
        "Launch to first frame, with a cold driver",
        f"{duration(median(times))} (slowest {duration(max(times))})",
        target="50 ms",
        met=max(times) <= 0.050,
    )


def pattern(side: int) -> str:
    """The `expect` gives the difference view something to subtract."""
    return f"""\
//@ let side = {side}
//@ global side, side
//@ arg out[side, side]
//@ expect out = row ^ col
//@ view out table
kernel void pattern(global float *out, int side) {{
    size_t col = get_global_id(0), row = get_global_id(1);
    out[row * side + col] = row ^ col;
}}
"""


def time_key(ui: terminal.Terminal, key: str) -> float:
    ui.catch_up()
    pressed = ui.press(key)
    time.sleep(KEY_INTERVAL)
    return ui.wait_for(f"a frame after {key!r}", lambda frame: frame.arrived > pressed, 10).arrived - pressed


def keys(context: Context) -> Iterator[Row]:
    side = 1024 if context.options.quick else 16384
    with terminal.launch(context.clplay.command(context.new_file(pattern(side)), "--once")) as ui:
        ui.wait_until_idle(1, 1)
        for view in VIEWS:
            opening = "3" if view == VIEWS[0] else "v"
            times = [time_key(ui, key) for key in (opening, *ARROWS * context.options.repeats)]
            if not any("Buffers" in line and view in line for line in ui.frame.lines):
                raise BenchError(f"the Buffers pane is not in its {view} view\n{ui.frame.text}")
            yield Row(
                f"Key to frame, {size(4 * side * side)} as {view}",
                f"{duration(median(times))} (slowest of {len(times)}: {duration(max(times))})",
                target="16 ms",
                met=max(times) <= 0.016,
            )
