"""Builds, verifies and times the six blurs with PyOpenCL."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

from .. import blur

# As many as Kernel Tuner takes by default.
SAMPLES = 7


def main(platform: str, device: str, path: str) -> None:
    source = Path(path).read_text()
    context = cl.Context([cl.get_platforms()[int(platform)].get_devices()[int(device)]])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    values = blur.signal()
    wanted = blur.expected(values)
    given = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    for tile in blur.TILES:
        result = np.zeros_like(values)
        out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=result)
        kernel = cl.Kernel(cl.Program(context, source).build(f"-DTILE={tile}"), "blur")
        launch = queue, (blur.LENGTH // tile,), (blur.GROUP,), out, given, np.int32(blur.LENGTH)
        kernel(*launch)
        cl.enqueue_copy(queue, result, out)
        if not np.allclose(result, wanted, atol=blur.TOLERANCE):
            sys.exit(f"TILE={tile} is wrong")
        events = [kernel(*launch) for _ in range(SAMPLES)]
        queue.finish()
        print(tile, np.mean([event.profile.end - event.profile.start for event in events]), "ns")


if __name__ == "__main__":
    main(*sys.argv[1:])
