"""Reads a device's peak figures from clpeak."""

import re
import shutil
import subprocess

from ..clplay import PATIENCE
from ..errors import BenchError
from ..opencl import Host


def is_installed() -> bool:
    return shutil.which("clpeak") is not None


def best_figure(host: Host, test: str) -> float:
    """The best over all vector widths."""
    command = ["clpeak", "--platform", str(host.platform_index), "--device", str(host.device_index), test]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    figures = re.findall(r"float\d*\s*:\s*([\d.]+)", done.stdout)
    if not figures:
        raise BenchError(f"clpeak {test} gave no figure\n{done.stdout}{done.stderr}")
    return max(map(float, figures))
