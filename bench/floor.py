"""The least that any tool must do for an edit: build, launch and read back, in a warm process."""

import time
from collections.abc import Sequence
from ctypes import c_int

import numpy as np

from . import blur
from .errors import BenchError
from .opencl import Host


def time_edit(host: Host, salt: int, tiles: Sequence[int]) -> float:
    """Seconds for the variants in turn. Making the input and checking the output are not timed."""
    values, seconds = blur.signal(), 0.0
    source, length = blur.source(salt), c_int(blur.LENGTH)
    for tile in tiles:
        result = np.full_like(values, np.nan)
        with host.buffer(values) as given, host.buffer(result) as out:
            start = time.perf_counter()
            with host.kernel(source, f"-DTILE={tile}", "blur", out, given, length) as kernel:
                host.launch(kernel, blur.LENGTH // tile, blur.GROUP)
                host.read(out, result)
                seconds += time.perf_counter() - start
        if not np.allclose(result, blur.expected(values), atol=blur.TOLERANCE):
            raise BenchError("the bare host loop got a wrong blur")
    return seconds
