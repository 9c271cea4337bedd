"""clplay's figures beside independent ones. The targets are for GPUs, whose clocks are steady."""

import os
from collections.abc import Iterator
from statistics import median

from .. import chain, processes
from ..clplay import require_ok
from ..context import Context
from ..errors import BenchError
from ..peers import clpeak
from ..table import Row, duration

WARM_UP, SAMPLES = 50, 300

COPY = """\
//@ let n = 1M
//@ global n
//@ arg in[n] = random(0, 1)
//@ arg out[n]
//@ bytes 8 * n
//@ flops n
kernel void twice(global float *out, global const float *in) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
"""

PEAKS = (
    ("Peak bandwidth", "gb_per_s", "GB/s", "--global-bandwidth"),
    ("Peak FP32", "gflop_per_s", "GFLOP/s", "--compute-sp"),
)


def median_time(context: Context) -> Iterator[Row]:
    job, salt = chain.sized_for(context.is_cpu), context.salt()
    own, bare = [], []
    with (
        job.build(context.host, salt) as kernel,
        context.clplay.watch(context.new_file(job.source(salt, [job.rounds])), "--time", "0.5") as watcher,
    ):
        for trial in range(context.options.repeats):
            processes.wait_until_quiet(watcher.pid)
            result = require_ok(watcher.save(job.source(salt, [job.rounds], f"Trial {trial}"))[0])
            own.append(result["variants"][0]["time_ns"]["median"] / 1e9)
            times = [context.host.launch(kernel, job.items, job.group) for _ in range(WARM_UP + SAMPLES)]
            bare.append(median(times[WARM_UP:]))
    error = median(own) / median(bare) - 1
    yield Row(
        "Median time of a kernel",
        f"{duration(median(own))} ({error:+.2%})",
        f"bare event loop {duration(median(bare))}",
        "within 2% on a GPU",
        None if context.is_cpu else abs(error) <= 0.02,
    )


def peak(context: Context) -> Iterator[Row]:
    environment = {**os.environ, "XDG_CACHE_HOME": str(context.new_folder())}
    result = context.clplay.run(context.new_file(COPY), "--time", "0.1", environment=environment)
    probed = result["variants"][0]["peak"]
    if not probed:
        raise BenchError("clplay reported no peak")
    for what, field, unit, test in PEAKS:
        figure = f"{probed[field]:,.1f} {unit}"
        if not clpeak.is_installed():
            yield Row(what, figure, "clpeak is not on the PATH")
            continue
        reference = clpeak.best_figure(context.host, test)
        share = probed[field] / reference
        met = None if context.is_cpu else share >= 0.97
        yield Row(what, f"{figure} ({share:.1%})", f"clpeak {reference:,.1f} {unit}", "97% on a GPU", met)
