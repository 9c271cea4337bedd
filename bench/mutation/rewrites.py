"""Right rewrites: the same mathematics, rounded differently."""

import re
from collections.abc import Iterator

from ..errors import BenchError
from .mutants import Change
from .subjects import Subject

NAIVE = "for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];"
TILED = "for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];"
BY_HAND = "out[get_global_id(0)] = average(block + get_local_id(0));"
WINDOW = "local float *w = block + get_local_id(0); float sum = 0; {} out[get_global_id(0)] = sum;"
SPREAD = "here + rate * (around - 4 * here)"


def sums(count: str, left: str, right: str) -> dict[str, str]:
    """Ways to add `left * right` to `sum`, for each k below `count`."""
    loop, term = f"for (int k = 0; k < {count}; k++)", f"{left} * {right}"
    return {
        "backwards": f"for (int k = {count} - 1; k >= 0; k--) sum += {term};",
        "fma": f"{loop} sum = fma({left}, {right}, sum);",
        "mad": f"{loop} sum = mad({left}, {right}, sum);",
        "unfused": f"{loop} {{ volatile float term = {term}; sum += term; }}",
        "four accumulators": f"float part[4] = {{0}}; {loop} part[k % 4] += {term};"
        " sum += (part[0] + part[1]) + (part[2] + part[3]);",
        "by sign": f"float up = 0, down = 0; {loop} {{ up += fmax({term}, 0); down += fmin({term}, 0); }}"
        " sum += up + down;",
        "Kahan": f"float lost = 0; {loop} {{ float term = {term} - lost, next = sum + term;"
        " lost = (next - sum) - term; sum = next; }",
    }


TILE_SUMS = sums("16", "as[y][k]", "bs[k][x]")
# For each file, the name of a rewrite, some text of the file, and what replaces its first occurrence.
REWRITES = {
    "matmul": [
        *(
            (f"naive, {way}", NAIVE, new)
            for way, new in sums("n", "a[row * n + k]", "b[k * n + col]").items()
        ),
        *((f"tiled, {way}", TILED, TILE_SUMS[way]) for way in ("backwards", "four accumulators")),
        ("blocked, backwards", "for (int k = 0; k < 8; k++)", "for (int k = 7; k >= 0; k--)"),
    ],
    "async_copy": [
        (way, BY_HAND, WINDOW.format(new)) for way, new in sums("WIDTH", "w[k]", "(1.0f / WIDTH)").items()
    ],
    "heat": [
        ("fma", SPREAD, "fma(rate, fma(-4.0f, here, around), here)"),
        ("weights", SPREAD, "(1 - 4 * rate) * here + rate * around"),
        ("multiplied out", SPREAD, "rate * around + here - 4 * rate * here"),
    ],
    "vector_add": [
        ("fma", "c[i] = a[i] + b[i];", "c[i] = fma(1.0f, b[i], a[i]);"),
        ("halves", "c[i] = a[i] + b[i];", "c[i] = 2 * (b[i] / 2 + a[i] / 2);"),
    ],
    "image_filter": [("backwards", "for (int dy = -1; dy <= 1; dy++)", "for (int dy = 1; dy >= -1; dy--)")],
    "reduction": [("pairs", "sum.x + sum.y + sum.z + sum.w", "(sum.w + sum.y) + (sum.z + sum.x)")],
    "random": [("fma", "hits += x * x + y * y < 1;", "hits += fma(y, y, x * x) < 1;")],
    "brighten": [
        ("mad", "convert_float4(in[i]) * 1.4f", "mad(convert_float4(in[i]), 0.4f, convert_float4(in[i]))")
    ],
}

# Inputs of both signs, whose sums cancel.
SIGNED = {
    "matmul": ("arg a[n, n] = random(-1, 1)", "arg b[n, n] = random(-1, 1)"),
    "async_copy": ("arg in[n + WIDTH - 1] = random(-1, 1)",),
    "heat": ("arg now[n, n] = random(-1, 1)",),
    "vector_add": ("arg a[n] = random(-1, 1)", "arg b[n] = random(-1, 1)"),
}
# The kind of check that the file does not have, which then replaces its own.
OTHER_CHECK = {
    # At the default size, working this out for each variant takes many seconds.
    "matmul": ("expect c = sum(k, n, a[row, k] * b[k, col])", "let n = 128"),
    "async_copy": ("compare",),
    "heat": ("expect sum(now) = sum(now)",),
}


def settings(subject: Subject) -> Iterator[Subject]:
    checks = [subject]
    other = OTHER_CHECK.get(subject.name)
    if other and f"//@ {other[0]}\n" not in subject.source:
        unchecked = re.sub(r"(?m)^//@ (?:expect|compare).*", "", subject.source)
        checks.append(Subject(subject.name, unchecked, other))
    for checked in checks:
        yield checked
        if signed := SIGNED.get(subject.name):
            yield Subject(subject.name, checked.source, checked.directives + signed)


def of(subject: Subject) -> Iterator[Change]:
    for setting in settings(subject):
        for what, old, new in REWRITES.get(subject.name, []):
            if old not in setting.source:
                raise BenchError(
                    f"{subject.name}.cl no longer has `{old}`; update bench/mutation/rewrites.py"
                )
            yield Change(setting, what, setting.source.replace(old, new, 1))
