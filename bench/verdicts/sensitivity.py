"""How often a small, true difference is found in time."""

from collections.abc import Iterator
from statistics import median

from .. import chain
from ..context import Context
from ..table import Row, duration
from . import trials


def true_difference(context: Context) -> Iterator[Row]:
    percent, seconds = (5, 2) if context.is_cpu else (1, 1)
    rounds = chain.sized_for(context.is_cpu).rounds
    pair = rounds, rounds * (100 + percent) // 100
    results = list(trials.run(context, pair, context.options.detections, seconds))
    longer = [result["variants"][1] for result in results]
    found = sum(variant["verdict"] == "slower" for variant in longer)
    ratios = [variant["ratio"]["estimate"] for variant in longer if variant["ratio"]]
    took = median(map(trials.measuring_seconds, results))
    yield Row(
        f"{percent}% more rounds called `slower` within {seconds} s",
        f"{found} of {len(results)} (median {duration(took)}"
        + (f", ratio {median(ratios):.3f})" if ratios else ")"),
        target="9 in 10",
        met=found >= 0.9 * len(results),
    )
