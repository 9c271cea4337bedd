"""From a save to its answer."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from .. import blur, floor, processes, terminal
from ..clplay import Result, require_ok, save
from ..context import Context
from ..peers import launcher
from ..table import Row, duration

PEERS = {
    "PyOpenCL": ("blur_pyopencl", ["pyopencl"]),
    "Kernel Tuner": ("blur_kernel_tuner", ["pyopencl", "kernel_tuner"]),
}


@dataclass
class Timings:
    shown: list[float] = field(default_factory=list)
    floor: list[float] = field(default_factory=list)


def time_edit(ui: terminal.Terminal, saved: float, number: int, wanted: int, floor_seconds: float) -> float:
    # Decoding frames meanwhile would take a core from the compiler.
    time.sleep(1.3 * floor_seconds)
    frame = ui.wait_for(
        f"{wanted} verified variants of save {number}",
        lambda frame: frame.save == number and (frame.verified >= wanted or frame.is_idle),
    )
    return frame.arrived - saved


def time_edits(context: Context, tiles: Sequence[int], wanted: int, floor_tiles: Sequence[int]) -> Timings:
    """Alternates between the floor and the UI, until the UI shows `wanted` variants verified."""
    timings = Timings()
    floor.time_edit(context.host, context.salt(), tiles[:1])
    path = context.new_file(blur.source(context.salt(), tiles))
    # Measuring starts after the figure is taken, so a short time changes nothing.
    with terminal.launch(context.clplay.command(path, "--time", "0.1")) as ui:
        ui.wait_until_idle(1, len(tiles))
        for number in range(2, 2 + context.options.repeats):
            timings.floor.append(floor.time_edit(context.host, context.salt(), floor_tiles))
            saved = save(path, blur.source(context.salt(), tiles))
            timings.shown.append(time_edit(ui, saved, number, wanted, timings.floor[-1]))
            ui.wait_until_idle(number, len(tiles))
    return timings


def first_output(context: Context) -> Iterator[Row]:
    for what, tiles in (("one variant", blur.TILES[:1]), ("six variants", blur.TILES)):
        timings = time_edits(context, tiles, 1, tiles[:1])
        shown, least = median(timings.shown), median(timings.floor)
        limit = least + max(0.1 * least, 0.030)
        yield Row(
            f"Save to the first verified output on screen, {what}",
            duration(shown),
            f"floor {duration(least)}",
            f"floor + 10% or 30 ms: {duration(limit)}",
            shown <= limit,
        )


def time_peer(context: Context, script: str) -> float:
    # The first run fills the caches that an edit leaves valid, such as Python's byte code.
    runs = context.options.large_repeats + (0 if context.options.quick else 1)
    return min(launcher.run(context, script, blur.source(context.salt()))[1] for _ in range(runs))


def all_variants(context: Context) -> Iterator[Row]:
    scripts = {name: script for name, (script, needs) in PEERS.items() if launcher.are_installed(*needs)}
    timings = time_edits(context, blur.TILES, len(blur.TILES), blur.TILES)
    peers = {name: time_peer(context, script) for name, script in scripts.items()}
    shown, least = median(timings.shown), median(timings.floor)
    factor = min(peers.values(), default=least) / shown
    beside = {**peers, "floor, in turn,": least}
    yield Row(
        "Save to all six blurs verified on screen",
        f"{duration(shown)} ({factor:.1f}x as fast)",
        "; ".join(f"{name} {duration(seconds)}" for name, seconds in beside.items()),
        f"5x as fast as the {'faster peer' if peers else 'floor (no peer is installed)'}",
        factor >= 5,
    )


SCALED = """\
//@ let n = 256K
//@ global n
//@ arg in[n] = random(0, 1)
//@ arg out[n]
//@ arg gain = 2
//@ expect out = gain * in[i]
kernel void amplify(global float *out, global const float *in, float gain) {
#warning landmark
    out[get_global_id(0)] = gain * in[get_global_id(0)];
}
"""

CHANGES = {
    "A changed size": ("256K", "512K"),
    "A changed initializer": ("random(0, 1)", "normal(0, 1)"),
    "A changed scalar": ("gain = 2", "gain = 3"),
    "An edit to comments only": ("kernel void", "// One line more,\n/* and\n   two. */\nkernel void"),
}


def is_landmark_in_place(result: Result, source: str) -> bool:
    lines = {found["line"] for found in result["diagnostics"] if "landmark" in found["message"]}
    return lines == {source.splitlines().index("#warning landmark") + 1}


def without_compiling(context: Context) -> Iterator[Row]:
    source = SCALED
    with context.clplay.watch(context.new_file(source), "--once") as watcher:
        processes.wait_until_quiet(watcher.pid)
        for what, (old, new) in CHANGES.items():
            source = source.replace(old, new)
            result, seconds = watcher.save(source)
            compiles, is_in_place = require_ok(result)["compiles"], is_landmark_in_place(result, source)
            yield Row(
                what,
                f"{compiles} compiles, {duration(seconds)}, lines {'right' if is_in_place else 'wrong'}",
                target="no compile; a warning keeps its line",
                met=compiles == 0 and is_in_place,
            )
