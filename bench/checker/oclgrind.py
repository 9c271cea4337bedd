"""Plain Oclgrind, on all work-groups of the host program that `clplay export` writes."""

import re
import shutil
import subprocess
from pathlib import Path

from ..clplay import PATIENCE, Clplay
from ..errors import BenchError
from . import usage
from .cases import Finding, kind_of

# Enough for the samples, and what `clplay check` gives it.
DEVICE = ["--global-mem-size", "4000000000", "--local-mem-size", "65536"]
WORDS = {
    "race": r"data race",
    "barrier": r"Work-group divergence|Work-item finished without waiting",
    "bounds": r"Invalid (?:read|write|memory)|exceeds static array size",
    "unwritten": r"(?i)uninitialized",
}
CANNOT_RUN = re.compile(r"OCLGRIND FATAL ERROR|^error: ", re.MULTILINE)
KERNEL_HEAD = re.compile(r"^(?:__)?kernel\b[^{;]*\{", re.MULTILINE)
IDLE = " if (get_work_dim()) return;"


class Host:
    """An exported program that runs one variant at a time."""

    def __init__(self, program: str, folder: Path) -> None:
        self._program = folder / "host"
        self.variants: list[str] = re.findall(r'= open_session\("([^"]*)"', program)
        head, _, main = program.rpartition("int main(")
        calls = ", ".join(re.findall(r"(\w+)\(shown\);", main))
        main = f"int main(int argc, char **argv) {{ (void (*[])(size_t)){{{calls}}}[atoi(argv[1])](0); }}"
        command = ["cc", "-xc", "-", "-o", str(self._program), "-lOpenCL", "-lm"]
        built = subprocess.run(command, input=head + main, capture_output=True, text=True)
        if built.returncode:
            raise BenchError(f"cannot compile an exported program\n{built.stderr}")

    def simulate(self, variant: str, limit: float, *flags: str) -> usage.Usage:
        command = ["oclgrind", "--data-races", *DEVICE, *flags, str(self._program)]
        return usage.measure([*command, str(self.variants.index(variant))], limit, with_errors=True)


def idle_copy(file: Path, folder: Path) -> Path:
    """Only what runs to its end is exported, so these kernels return at once. `export` undoes that."""
    copy = folder / file.name
    copy.write_text(KERNEL_HEAD.sub(rf"\g<0>{IDLE}", file.read_text()))
    return copy


def export(
    clplay: Clplay, file: Path, folder: Path, environment: dict[str, str] | None = None
) -> Host | None:
    """None if the device can run no variant."""
    if not shutil.which("oclgrind") or not shutil.which("cc"):
        raise BenchError("this row needs Oclgrind and a C compiler")
    command = clplay.command("export", file, "--to", "c")
    program = subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=PATIENCE
    ).stdout
    return Host(program.replace(IDLE, ""), folder) if program else None


def findings(run: usage.Usage) -> list[Finding] | None:
    """None if it has neither run to the end nor found anything on the way."""
    found = []
    for report in re.split(r"^(?=\S)", run.output, flags=re.MULTILINE):
        heading = report.partition("\n")[0]
        lines = frozenset(map(int, re.findall(r"At line (\d+)", report)))
        if not CANNOT_RUN.match(heading) and ((kind := kind_of(heading, WORDS)) or lines):
            found.append(Finding(kind, lines, heading))
    return found if found or (run.code == 0 and not CANNOT_RUN.search(run.output)) else None
