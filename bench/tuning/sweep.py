"""Sweeps the whole space with `clplay run`, and then times its leaders again on fresh samples."""

import json
import subprocess
import time
from collections.abc import Iterator

from ..clplay import Result, require_ok
from ..context import Context
from ..table import Row, duration
from . import matmul

# So many of the fastest points are timed again.
RIVALS = 12


def run(context: Context, *flags: str) -> Result:
    command = context.clplay.command("run", context.new_file(matmul.source(context)), "--json", *flags)
    return require_ok(
        json.loads(subprocess.run(command, capture_output=True, timeout=matmul.PATIENCE).stdout)
    )


def whole(context: Context) -> Iterator[Row]:
    matmul.empty_caches(context)
    start = time.perf_counter()
    result = run(context)
    seconds = time.perf_counter() - start
    lead, variants = result["leads"][0], sorted(result["variants"], key=lambda own: own["ratio_to_best"])
    yield Row(
        f"A sweep of {len(variants)} points, the slowest {variants[-1]['ratio_to_best']:.0f}x the best",
        f"{duration(seconds)}, of which {duration(result['stop']['time_ns'] / 1e9)} sampling; "
        f"{sum(own['dropped'] for own in variants)} dropped, {len(lead['tied'])} tied, {lead['certainty']}",
        target="enough rounds for a lead",
        met=lead["certainty"] in ("settled", "open"),
    )
    rivals = [f"--kernel={own['name']}" for own in variants[:RIVALS]]
    again = run(context, "--time=2" if context.options.quick else "--time=20", *rivals)
    first = next(own for own in again["variants"] if own["name"] == lead["best"]["name"])
    new_best = again["leads"][0]["best"]["name"]
    yield Row(
        f"Its {RIVALS} fastest on fresh samples",
        f"its best takes {first['ratio_to_best']:.3f}x the new best's time",
        target="the new best was best or tied",
        met=new_best in (lead["best"]["name"], *lead["tied"]),
    )
