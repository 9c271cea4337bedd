"""Runs each tuner from its start to its exit, and then times their winners side by side."""

import hashlib
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from ..clplay import require_ok
from ..context import Context
from ..errors import BenchError
from ..peers import launcher
from ..table import Row, duration

# As the peer script numbers them.
STRATEGIES = ("brute_force", "genetic_algorithm", "bayes_opt")
# Seconds after which a tuner is taken to be stuck.
PATIENCE = 4 * 3600


@dataclass(frozen=True)
class Tuned:
    params: dict[str, int]
    tried: int
    seconds: float


def source(context: Context) -> str:
    text = Path(__file__).with_suffix(".cl").read_text()
    if context.options.quick:
        return re.sub(r"(define (?:WX|WY|RX) in \d+).*", r"\1", text).replace("n = 512", "n = 256")
    return text


def empty_caches(context: Context) -> None:
    for variable in ("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"):
        os.environ[variable] = str(context.new_folder())


def with_clplay(context: Context, *flags: str) -> tuple[Tuned, int]:
    """Also returns the size of the space."""
    empty_caches(context)
    path, seed = context.new_file(source(context)), f"--seed={context.options.seed}"
    start = time.perf_counter()
    done = subprocess.run(
        context.clplay.command("tune", path, "--json", seed, *flags), capture_output=True, timeout=PATIENCE
    )
    seconds = time.perf_counter() - start
    tune = require_ok(json.loads(done.stdout))["tune"]
    if not tune["confirmed"]:
        raise BenchError("clplay has confirmed no winner")
    return Tuned(tune["best"]["params"], tune["tried"], seconds), tune["space"]


def with_kernel_tuner(context: Context, strategy: str, points: int) -> Tuned:
    """A run that --saved holds is not made again."""
    text, seed = source(context), context.options.seed if points else 0
    job = hashlib.sha256(f"{text}{context.device['name']}{context.device['driver']}".encode()).hexdigest()
    name = f"{strategy}-{points}-{seed}-{job[:12]}.json"
    if context.options.saved:
        if not (context.options.saved / name).is_file():
            raise BenchError(
                f"{context.options.saved} has no run of {strategy} for this kernel, device and seed"
            )
        return Tuned(**json.loads((context.options.saved / name).read_text()))
    if not launcher.are_installed("pyopencl", "kernel_tuner"):
        raise BenchError("Kernel Tuner or PyOpenCL is not installed")
    empty_caches(context)
    arguments = (STRATEGIES.index(strategy), points, seed)
    printed, seconds = launcher.run(context, "matmul_kernel_tuner", text, *arguments, patience=PATIENCE)
    tuned = Tuned(**json.loads(printed.splitlines()[-1]), seconds=seconds)
    (context.raw_folder / name).write_text(json.dumps(asdict(tuned)))
    return tuned


def side_by_side(context: Context, ours: Tuned, theirs: Tuned) -> tuple[str, bool]:
    """Says how our winner stands to theirs, and whether it is as good."""
    if ours.params == theirs.params:
        return "the same winner", True
    lines = []
    for name, tuned in (("theirs", theirs), ("ours", ours)):
        lines += [f"variant {name}", *(f"define {key} = {value}" for key, value in tuned.params.items())]
        lines.append("run matmul")
    text = re.sub(r"(define \w+) in (\d+).*", r"\1 = \2", source(context))
    path = context.new_file(text + "".join(f"//@ {line}\n" for line in lines))
    baseline, variant = context.clplay.run(path, "--time=2" if context.options.quick else "--time=20")[
        "variants"
    ]
    times = [duration(own["time_ns"]["median"] / 1e9) for own in (variant, baseline)]
    ratio = variant["ratio"]
    figure = (
        f"{times[0]} against {times[1]}: {variant['verdict']} ({ratio['low']:.3f} to {ratio['high']:.3f})"
    )
    return f"its winner takes {figure}", variant["verdict"] != "slower"


def row(context: Context, what: str, ours: Tuned, strategy: str, theirs: Tuned, target: int | None) -> Row:
    standing, is_as_good = side_by_side(context, ours, theirs)
    factor = theirs.seconds / ours.seconds
    return Row(
        what,
        f"{duration(ours.seconds)} for {ours.tried} points ({factor:.1f}x as fast); {standing}",
        f"Kernel Tuner's {strategy}: {duration(theirs.seconds)} for {theirs.tried} points",
        f"{target}x as fast, and no slower a winner" if target else "",
        factor >= target and is_as_good if target else None,
        (f"Winners: clplay {ours.params}, {strategy} {theirs.params}.",),
    )


def against_brute_force(context: Context) -> Iterator[Row]:
    theirs = with_kernel_tuner(context, "brute_force", 0)
    ours, space = with_clplay(context)
    yield row(context, f"Both by default, among {space} points", ours, "brute_force", theirs, 5)


def against_strategies(context: Context) -> Iterator[Row]:
    points = 8 if context.options.quick else 100
    peers = {strategy: with_kernel_tuner(context, strategy, points) for strategy in STRATEGIES[1:]}
    ours, space = with_clplay(context, f"--points={points}")
    for strategy, theirs in peers.items():
        yield row(context, f"Both with {points} of {space} points", ours, strategy, theirs, None)
