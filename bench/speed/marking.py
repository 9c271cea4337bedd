"""How long a teacher waits for the marks of a class."""

import subprocess
import time
from collections.abc import Iterator

from ..clplay import PATIENCE
from ..context import Context
from ..errors import BenchError
from ..options import REPOSITORY
from ..table import Row, duration

EXERCISE = "turn_table.cl"
MOST_SECONDS = 60


def a_class(context: Context) -> Iterator[Row]:
    """A right answer is the slowest to mark, as it is tried on every criterion."""
    count, folder = 2 if context.options.quick else 30, context.new_folder()
    solution = (REPOSITORY / "exercises/solutions" / EXERCISE).read_text()
    for student in range(count):
        (folder / f"{student}.cl").write_text(solution.replace("tile", f"tile{context.salt()}"))
    command = context.clplay.command("mark", REPOSITORY / "exercises" / EXERCISE, folder)
    start = time.perf_counter()
    marked = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    elapsed = time.perf_counter() - start
    if marked.returncode or f"{count} passed" not in marked.stdout:
        raise BenchError(f"clplay has not passed all right answers\n{marked.stdout}{marked.stderr}")
    yield Row(
        f"Marking {count} right answers to {EXERCISE}",
        duration(elapsed),
        target=duration(MOST_SECONDS),
        met=elapsed <= MOST_SECONDS,
    )
