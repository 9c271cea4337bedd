"""What clplay's own reading of a source adds to a save, and how that grows with the source."""

import os
import resource
import statistics
import subprocess
from collections.abc import Iterator

from .. import processes
from ..context import Context
from ..errors import BenchError
from ..table import Row, duration, size

HEAD = """\
//@ global 1
#define TILE 16
#define AT(row, column) ((row) * TILE + (column))
typedef struct { float4 position; float mass; } Body;
"""

# Ten lines.
FUNCTION = """\
// Step {number} of the chain.
float step{number}(global const Body *bodies, local float *tile, int n) {{
    float sum = 0;
    for (int k = 0; k < n; k++) {{
        float4 offset = bodies[k].position - (float4)({number}.0f, 0, 0, 1);
        if (bodies[k].mass > 0.5f) sum += dot(offset.xyz, offset.xyz) * tile[AT(k, {number} % TILE)];
    }}
    return {previous} + native_sqrt(sum);
}}

"""

KERNEL = """\
kernel void chain(global const Body *bodies, global float *out, int n) {{
    local float tile[TILE * TILE];
    for (int k = 0; k < TILE * TILE; k++) tile[k] = 1;
    // PoCL would take minutes over the chain, so only clplay follows this call.
    out[get_global_id(0)] = 1 ? tile[0] : step{last}(bodies, tile, n);
}}
"""


def chain(lines: int) -> str:
    """Every function is reached from the kernel."""
    count = lines // 10
    previous = ["0", *(f"step{number}(bodies, tile, n)" for number in range(count))]
    functions = (FUNCTION.format(number=number, previous=previous[number]) for number in range(count))
    return HEAD + "".join(functions) + KERNEL.format(last=count - 1)


def seconds_in(log: str) -> float:
    """The sum over all of a run's passes through the front end."""
    times = [int(time) for step, time in map(str.split, log.splitlines()) if step == "front-end"]
    if not times:
        raise BenchError("CLPLAY_PROFILE holds no `front-end` line")
    return sum(times) / 1e9


def dense(context: Context, length: int) -> tuple[float, int]:
    """Seconds and peak bytes. A missing header stops the compiler, which would need far more of both."""
    path = context.new_file('#include "none.h"\nkernel void k(int a) {\n' + "a+=1;\n" * (length // 6) + "}\n")
    log = path.with_suffix(".profile")
    command = context.clplay.command("run", path, "--once", "--strict")
    environment = {**os.environ, "CLPLAY_PROFILE": str(log)}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    usage: resource.struct_rusage = os.wait4(process.pid, 0)[2]
    return seconds_in(log.read_text()), usage.ru_maxrss << 10


def reading(context: Context) -> Iterator[Row]:
    source = chain(1000)
    path, times = context.new_file(source), []
    log = context.new_folder() / "profile"
    with context.clplay.watch(
        path, "--once", environment={**os.environ, "CLPLAY_PROFILE": str(log)}
    ) as watcher:
        for _ in range(context.options.repeats):
            processes.wait_until_quiet(watcher.pid)
            before = len(log.read_text())
            watcher.time_save(source.replace("sum = 0", f"sum = {context.salt()}"))
            times.append(seconds_in(log.read_text()[before:]))
    median = statistics.median(times)
    yield Row("The front end, in a save of 1,000 lines", duration(median), target="5 ms", met=median < 0.005)

    length = 1_500_000 if context.options.quick else 15_000_000
    (small_time, small_peak), (time, peak) = dense(context, length // 10), dense(context, length)
    yield Row(
        f"The front end, for a dense source of {size(length)}",
        f"{duration(time)} ({time / small_time:.1f}x), {size(peak)} ({peak / small_peak:.1f}x)",
        f"a tenth: {duration(small_time)}, {size(small_peak)}",
        "about 10x (12 at most)",
        time <= 12 * small_time and peak <= 12 * small_peak,
    )
