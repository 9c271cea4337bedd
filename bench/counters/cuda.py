"""Turns OpenCL files into one CUDA program, which makes the launches that clplay makes."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from ..clplay import Clplay, Result, require_ok
from ..errors import BenchError

HEADERS = Path(__file__).parent
KEYWORDS = [
    (r"//.*", ""),
    (r"\bglobal\s+", ""),
    # CUDA has no address spaces on pointers.
    (r"\blocal\s+(?=(?:const\s+)?\w+\s*\*)", ""),
    (r"\blocal\b", "__shared__"),
    (r"\bkernel\b", "__global__"),
    (r"\bstatic\b", "static __device__"),
    (r"\(((?:int|float)[234])\)\(", r"make_\1("),
]
# What a dump has where nothing was written.
UNWRITTEN = 0xCD


@dataclass(frozen=True)
class Launch:
    file: Path
    variant: str
    kernel: str
    statement: str

    @property
    def name(self) -> str:
        return f"{self.file.name}:{self.variant}"


def write_program(clplay: Clplay, files: list[Path], folder: Path) -> list[Launch]:
    """Writes `main.cu` and its data into the folder, and returns its launches in order."""
    launches = [launch for file in files for launch in launches_of(clplay, file, folder)]
    parts = [
        '#include "launch.cuh"\n#include "opencl.cuh"',
        *map(translate, files),
        "int main() {",
        *(f'    launch("{launch.name}", {launch.statement});' for launch in launches),
        "}\n",
    ]
    (folder / "main.cu").write_text("\n".join(parts))
    return launches


def translate(file: Path) -> str:
    source = file.read_text()
    for pattern, replacement in KEYWORDS:
        source = re.sub(pattern, replacement, source)
    return f'namespace {file.stem} {{\n#line 1 "{file}"\n{source}}}'


def launches_of(clplay: Clplay, file: Path, folder: Path) -> list[Launch]:
    dump = folder / "dump" / file.stem
    result = require_ok(clplay.attempt("run", file, "--once", "--dump", str(dump)))
    source, launches = file.read_text(), []
    for variant in result["variants"]:
        kernel = variant["steps"][0]["kernel"]
        signature = re.search(rf"kernel void {kernel}\((.*?)\)", source, re.DOTALL)
        if not signature or not variant["local"] or sum(step["launches"] for step in variant["steps"]) != 1:
            raise BenchError(f"{file.name}: {variant['name']} must be one launch, with a stated `local`")
        groups = [size // side for size, side in zip(variant["global"], variant["local"], strict=True)]
        arguments = [
            buffer(parameter, dump / variant["name"], folder)
            if "*" in parameter
            else number(parameter, variant, source)
            for parameter in signature[1].split(",")
        ]
        statement = (
            f"(const void *){file.stem}::{kernel}, {braced(groups)}, {braced(variant['local'])}, "
            + braced(arguments)
        )
        launches.append(Launch(file, variant["name"], kernel, statement))
    return launches


def braced(values: list[int] | list[str]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def buffer(parameter: str, dump: Path, folder: Path) -> str:
    """A dump is taken after the run, so an input must be `const`, and an output must start as zeros."""
    array = (dump / f"{parameter.rpartition('*')[2].strip()}.npy").read_bytes()
    # The header of a .npy file is one line, after ten bytes of preamble.
    data = array[array.index(b"\n", 10) + 1 :]
    name = hashlib.sha256(data).hexdigest()[:16] + ".bin"
    (folder / name).write_bytes(data)
    if "const" in parameter.split():
        return f'{{Argument::INPUT, "{name}", 0}}'
    return f'{{Argument::OUTPUT, "{name}", {UNWRITTEN if bytes([UNWRITTEN] * 8) in data else 0}}}'


def number(parameter: str, variant: Result, source: str) -> str:
    kind, name = parameter.split()
    stated = re.search(rf"^//@ let {name} = (\d+)$", source, re.MULTILINE)
    value = variant["params"].get(name, stated and stated[1])
    if kind != "int" or value is None:
        raise BenchError(f"{variant['name']}: `{name}` must be an int, with a sweep or a plain `let`")
    return f"{{Argument::NUMBER, nullptr, {value}}}"
