"""Whether time grows in step with the job."""

from collections.abc import Callable, Iterator

from .. import blur, processes
from ..clplay import Watcher
from ..context import Context
from ..table import Row, duration


def compare(context: Context, watcher: Watcher, what: str, job: Callable[[int], str]) -> Row:
    """`job` gives the source at a scale. Each scale is judged by its best run."""
    times: dict[int, list[float]] = {1: [], 10: []}
    for scale in list(times) * context.options.large_repeats:
        processes.wait_until_quiet(watcher.pid)
        times[scale].append(watcher.time_save(job(scale)))
    small, large = min(times[1]), min(times[10])
    return Row(
        what,
        f"{duration(large)} ({large / small:.1f}x)",
        f"a tenth: {duration(small)}",
        "about 10x (11 at most)",
        large <= 11 * small,
    )


def tenfold(context: Context) -> Iterator[Row]:
    mebi, variants = (1, 1) if context.options.quick else (8, 2)
    salt = context.salt()

    def more_data(scale: int) -> str:
        """The size alone changes, so that no compile hides the cost of the data."""
        return blur.source(salt, blur.TILES[:1], scale * mebi << 20)

    def more_variants(scale: int) -> str:
        return blur.source(context.salt(), range(1, scale * variants + 1))

    with context.clplay.watch(context.new_file(blur.source(salt, blur.TILES[:1])), "--once") as watcher:
        yield compare(context, watcher, f"Save to result, {10 * mebi} Mi floats", more_data)
        yield compare(context, watcher, f"Save to result, {10 * variants} variants", more_variants)
