"""Starts a peer script as its user would: a new Python process for each edit."""

import importlib.util
import subprocess
import sys
import time
from pathlib import Path

from ..clplay import PATIENCE
from ..context import Context
from ..errors import BenchError


def are_installed(*packages: str) -> bool:
    return all(importlib.util.find_spec(package) for package in packages)


def run(
    context: Context, script: str, source: str, *arguments: int, patience: float = PATIENCE
) -> tuple[str, float]:
    """Returns what the script printed, and the seconds from its start to its exit."""
    given = (context.host.platform_index, context.host.device_index, context.new_file(source), *arguments)
    command = [sys.executable, "-m", f"{__package__}.{script}", *map(str, given)]
    root = Path(__file__).parents[2]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=patience)
    if done.returncode:
        raise BenchError(f"the peer script {script} failed\n{done.stderr}")
    return done.stdout, time.perf_counter() - start
