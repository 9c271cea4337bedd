"""From a start to its result, on a file that has run before."""

import time
from collections.abc import Iterator
from statistics import median

from .. import blur
from ..context import Context
from ..errors import BenchError
from ..peers import launcher
from ..table import Row, duration

LEAST_LEAD = 1.5
# A start is short, so the machine's noise is a large part of one.
STARTS_PER_REPEAT = 3


def unchanged(context: Context) -> Iterator[Row]:
    """The peer and clplay take turns, each on the cache that its own first run has filled."""
    source, environment = blur.source(context.salt()), context.with_new_cache()
    path, has_peer = context.new_file(source), launcher.are_installed("pyopencl")

    def time_start(*flags: str) -> float:
        start = time.perf_counter()
        if context.clplay.run(path, *flags, environment=environment)["compiles"]:
            raise BenchError("clplay compiled an unchanged file again")
        return time.perf_counter() - start

    context.clplay.run(path, "--once", environment=environment)
    peer, verified = [], []
    for _ in range(1 + STARTS_PER_REPEAT * context.options.repeats):
        if has_peer:
            peer.append(launcher.run(context, "blur_pyopencl", source)[1])
        verified.append(time_start("--once"))
    measured = [time_start() for _ in range(context.options.repeats)]

    for what, own in (("verified", median(verified[1:])), ("verified and judged", median(measured))):
        title = f"Start to six blurs {what}, on an unchanged file"
        if not has_peer:
            yield Row(title, duration(own), "PyOpenCL is not installed")
            continue
        theirs = median(peer[1:])
        figure, beside = f"{duration(own)} ({theirs / own:.2f}x as fast)", f"PyOpenCL {duration(theirs)}"
        if what == "verified":
            yield Row(title, figure, beside, f"{LEAST_LEAD}x as fast", theirs >= LEAST_LEAD * own)
        else:
            yield Row(title, figure, beside)
