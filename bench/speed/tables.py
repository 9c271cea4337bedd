"""The memory that it takes to read a table of numbers."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from .. import processes
from ..context import Context
from ..table import Row, size

SOURCE = """\
//@ global 1
//@ arg x = file("table.csv")
typedef struct {{ float mass; int id; }} Body;
kernel void k(global const {element} *x, global {element} *out) {{ *out = *x; }}
"""


@dataclass(frozen=True)
class Table:
    what: str
    element: str
    element_bytes: int
    header: str
    # It is repeated until the file is large enough.
    stretch: str
    elements_per_stretch: int


def tables() -> list[Table]:
    draw = random.Random(0)
    floats = "".join(f"{draw.random():.5f}" + ("\n" if n % 8 == 7 else ",") for n in range(800))
    levels = "".join(f"{draw.randrange(256)}," for _ in range(800))
    bodies = "".join(f"{n};{draw.random():.4f}\r\n" for n in range(800)).replace(".", ",")
    return [
        Table("floats in 8 columns", "float", 4, "", floats, 800),
        Table("bytes on one line", "uchar", 1, "", levels, 800),
        Table("structs under a header", "Body", 8, "id;mass\r\n", bodies, 800),
    ]


def peak(context: Context, table: Table, stretches: int) -> int:
    path = context.new_file(SOURCE.format(element=table.element))
    path.with_name("table.csv").write_text(table.header + table.stretch * stretches)
    with context.clplay.watch(path, "--once") as watcher:
        return processes.peak_resident_bytes(watcher.pid)


def reading(context: Context) -> Iterator[Row]:
    length = 10_000_000 if context.options.quick else 40_000_000
    for table in tables():
        stretches = length // len(table.stretch)
        result = stretches * table.elements_per_stretch * table.element_bytes
        added = peak(context, table, stretches) - peak(context, table, 1)
        yield Row(
            f"Memory to read {length // 10**6} MB of CSV: {table.what}",
            f"{size(added)} ({added / result:.1f}x)",
            f"the buffer: {size(result)}",
            "3x",
            added <= 3 * result,
        )
