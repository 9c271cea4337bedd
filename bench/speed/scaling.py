"""Whether time grows in step with the job."""

from collections.abc import Iterator

from .. import blur, processes
from ..clplay import Watcher
from ..context import Context
from ..table import Row, duration


def compare(watcher: Watcher, what: str, small: str, large: str) -> Row:
    times = []
    for source in (small, large):
        processes.wait_until_quiet(watcher.pid)
        times.append(watcher.time_save(source))
    factor = times[1] / times[0]
    return Row(
        what,
        f"{duration(times[1])} ({factor:.1f}x)",
        f"a tenth: {duration(times[0])}",
        "about 10x (11 at most)",
        factor <= 11,
    )


def tenfold(context: Context) -> Iterator[Row]:
    mebi, variants = (1, 1) if context.options.quick else (8, 2)
    salt, one = context.salt(), blur.TILES[:1]
    # The size alone changes, so that no compile hides the cost of the data.
    with context.clplay.watch(context.new_file(blur.source(salt, one, 1 << 19)), "--once") as watcher:
        yield compare(
            watcher,
            f"Save to result, {10 * mebi} Mi floats",
            blur.source(salt, one, mebi << 20),
            blur.source(salt, one, 10 * mebi << 20),
        )
        yield compare(
            watcher,
            f"Save to result, {10 * variants} variants",
            blur.source(context.salt(), range(1, variants + 1)),
            blur.source(context.salt(), range(1, 10 * variants + 1)),
        )
