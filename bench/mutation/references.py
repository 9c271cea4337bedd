"""What each file should compute, in NumPy. Each function is named after its file."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .exact import Array, Buffers, Want, rounded


@dataclass(frozen=True)
class Given:
    """One variant's name, its inputs as float64 or int64, and the file's numbers."""

    variant: str
    buffers: Buffers
    numbers: dict[str, float]

    def __getitem__(self, name: str) -> Array:
        values = self.buffers[name]
        return values.astype(np.float64 if values.dtype.kind == "f" else np.int64)

    def whole(self, name: str) -> int:
        return int(self.numbers[name])


Wanted = dict[str, Want]
REFERENCES: dict[str, Callable[[Given], Wanted]] = {}
# A dump shows buffers after the run. These directives make a run leave its inputs as they were.
KEEPING_INPUTS = {"heat": "let rate = 0.0", "life": "let rounds = 0"}


def reference(function: Callable[[Given], Wanted]) -> Callable[[Given], Wanted]:
    REFERENCES[function.__name__] = function
    return function


@reference
def accuracy(given: Given) -> Wanted:
    def miscounted(buffers: Buffers) -> Array:
        y, exact = (buffers[name].view(np.int32).astype(np.int64) for name in ("y", "exact"))
        return np.asarray(buffers["ulps"] - np.abs(y - exact))

    sine = np.sin(given["x"])
    # OpenCL's promises. It makes none for native_sin, which is held to that of relaxed math.
    slack = 4 * np.spacing(np.abs(sine).astype(np.float32)) if given.variant == "standard" else 2.0**-11
    return {"y": Want(sine, slack), "ulps": Want(np.zeros_like(sine), seen=miscounted)}


@reference
def address_spaces(given: Given) -> Wanted:
    slope, offset = given["line"]
    return {"out": Want(slope * given["in"].reshape(-1, given.whole("wg"))[:, ::-1] + offset)}


@reference
def async_copy(given: Given) -> Wanted:
    width = given.whole("WIDTH")
    windows = sliding_window_view(given["in"], width)
    return {"out": rounded(windows.mean(axis=1), np.abs(windows).mean(axis=1), width + 5)}


@reference
def brighten(given: Given) -> Wanted:
    return {"out": Want(np.minimum((given["in"] * 14 + 5) // 10, 255))}


@reference
def conversions(given: Given) -> Wanted:
    x = given["in"]
    if given.variant == "rounding":
        return {"toward_zero": Want(np.trunc(x)), "nearest": Want(np.rint(x)), "down": Want(np.floor(x))}
    if given.variant == "saturation":
        return {"pixel": Want(np.clip(np.rint(x), 0, 255))}
    return {"stored": Want(x.astype(np.float16)), "back": Want(x.astype(np.float16))}


@reference
def copy(given: Given) -> Wanted:
    return {"out": Want(given["in"])}


@reference
def divergence(given: Given) -> Wanted:
    steps = given["steps"]
    job, k = np.indices((len(steps), steps.max()))
    return {"out": Want(((job + k) ** 2 % 1009 * (k < steps[:, None])).sum(axis=1))}


@reference
def functions(given: Given) -> Wanted:
    power = 2 if given.variant.endswith(("[OP=add_square]", "[op=1]")) else 1
    return {"out": Want((given["in"] ** power).sum(axis=0))}


@reference
def heat(given: Given) -> Wanted:
    steps, rate = given.whole("steps"), float(np.float32(given.numbers["rate"]))

    def spread(plate: Array) -> Array:
        for _ in range(steps):
            wide = np.pad(plate, 1, mode="edge")
            around = wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:]
            plate = plate + rate * (around - 4 * plate)
        return plate

    return {"now": rounded(spread(given["now"]), spread(np.abs(given["now"])), 16 * steps)}


@reference
def histogram(given: Given) -> Wanted:
    return {"bins": Want(np.bincount(given["in"], minlength=256))}


@reference
def ids(given: Given) -> Wanted:
    w, h, group_w, group_h = map(given.whole, ("w", "h", "group_w", "group_h"))
    y, x = np.indices((h, w))
    return {
        "group": Want(y // group_h * (w // group_w) + x // group_w),
        "place": Want(y % group_h * group_w + x % group_w),
        "flat": Want(y * w + x),
    }


@reference
def image_filter(given: Given) -> Wanted:
    wide = np.pad(given["src"], ((1, 1), (1, 1), (0, 0)), mode="edge")
    rows = wide[:-2] + 2 * wide[1:-1] + wide[2:]
    blurred = (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16
    return {"dst": Want(blurred, np.where(blurred % 1 == 0, 0, 0.5))}


@reference
def keep_positive(given: Given) -> Wanted:
    kept = np.sort(given["in"][given["in"] > 0])
    return {
        "count": Want(np.array([len(kept)])),
        "out": Want(kept, seen=lambda buffers: np.sort(buffers["out"][: len(kept)])),
    }


@reference
def life(given: Given) -> Wanted:
    board, rounds = given["now"], given.whole("rounds")
    # The glider's dump is from after its rounds, which `rounds` does not set.
    if given.variant == "glider":
        board, rounds = np.zeros_like(board), 4 * given.whole("moves")
        board[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    for _ in range(rounds):
        around = sliding_window_view(np.pad(board, 1, mode="wrap"), (3, 3)).sum(axis=(2, 3))
        board = ((around == 3) | (around == 4) & (board == 1)).astype(np.int64)
    return {"now": Want(board)}


@reference
def mandelbrot(given: Given) -> Wanted:
    w, h, limit, zoom = map(given.whole, ("w", "h", "limit", "zoom"))
    y, x = np.indices((h, w))
    centre = complex(given.numbers["centre_x"], given.numbers["centre_y"])
    points = centre + (x - w / 2 + 1j * (y - h / 2)) * 3 / w / 2**zoom

    def escape(c: Array) -> Array:
        z, steps = np.zeros_like(c), np.zeros(c.shape, np.int64)
        for _ in range(limit):
            inside = np.abs(z) <= 2
            z = np.where(inside, z * z + c, z)
            steps += inside
        return steps

    # A pixel may have any count if a nudge of a few roundings changes it.
    steps = escape(points)
    is_chaotic = np.any([escape(points + 1e-6 * way) != steps for way in (1, -1, 1j, -1j)], axis=0)
    return {"steps": Want(steps, limit * is_chaotic)}


@reference
def matmul(given: Given) -> Wanted:
    a, b = given["a"], given["b"]
    return {"c": rounded(a @ b, np.abs(a) @ np.abs(b), len(a) + 1)}


@reference
def mirror(given: Given) -> Wanted:
    return {"out": Want(given["in"][:, ::-1])}


@reference
def occupancy(given: Given) -> Wanted:
    hop = given["next"]
    return {"out": Want(hop[hop[hop[hop]]])}


@reference
def past_the_end(given: Given) -> Wanted:
    return {"squares": Want(np.arange(given.whole("n")) ** 2)}


@reference
def random(given: Given) -> Wanted:
    def murmur(x: Array) -> Array:
        x = (x ^ x >> 16) * np.uint32(0x85EBCA6B)
        x = (x ^ x >> 13) * np.uint32(0xC2B2AE35)
        return np.asarray(x ^ x >> 16)

    n, darts, seed = map(given.whole, ("n", "darts", "seed"))
    counters = np.arange(n * darts * 2, dtype=np.uint32).reshape(n, darts, 2)
    uniform = (murmur(murmur(counters) + np.uint32(seed)) >> 8) / 2.0**24
    squared = (uniform**2).sum(axis=2)
    pi = 4 * (squared < 1).mean(axis=1)
    on_the_line = 4 * (np.abs(squared - 1) < 2.0**-22).mean(axis=1)
    first = {"first": Want(uniform[:, 0, 0])} if given.variant == "throw_darts" else {}
    return {**first, "pi": Want(pi, rounded(pi, pi, 5).slack + on_the_line)}


@reference
def reduction(given: Given) -> Wanted:
    return {"total": Want(given["in"].sum(keepdims=True))}


@reference
def row_max(given: Given) -> Wanted:
    return {"largest": Want(given["in"].max(axis=1))}


@reference
def scan(given: Given) -> Wanted:
    return {"out": Want(given["in"].cumsum() - given["in"])}


@reference
def set_lookup(given: Given) -> Wanted:
    return {"found": Want(np.isin(given["queries"], given["keys"]))}


@reference
def too_soon(given: Given) -> Wanted:
    return {"out": Want(given["in"].reshape(-1, 2, given.whole("WG") // 2)[:, ::-1])}


@reference
def transpose(given: Given) -> Wanted:
    return {"out": Want(given["in"].T)}


@reference
def vec_access(given: Given) -> Wanted:
    lanes = given["in"]
    total = np.zeros(len(lanes), np.int64)
    for hop in range(given.whole("hops")):
        total += lanes[np.arange(len(lanes)), (total + hop) % 16]
    return {"out": Want(total)}


@reference
def vector_add(given: Given) -> Wanted:
    a, b = given["a"], given["b"]
    return {"c": rounded(a + b, np.abs(a) + np.abs(b), 1)}


@reference
def vectors(given: Given) -> Wanted:
    if given.variant == "swizzle":
        return {"turned": Want(given["in"][:, ::-1] * np.array([1, -1, 1, -1]))}
    if given.variant == "choose":
        return {"capped": Want(np.minimum(given["in"], 10))}
    return {"points": Want(given["packed"])}
