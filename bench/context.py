"""What every experiment is given: the options, clplay, the device and a private folder."""

import itertools
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from . import opencl
from .clplay import Clplay
from .errors import BenchError
from .options import Options
from .table import Row, size


class Context:
    def __init__(self, options: Options, folder: Path) -> None:
        self.options = options
        self.cores = len(os.sched_getaffinity(0))
        self._folder = folder
        self._salts = itertools.count(1)
        # The floor, the peers and clplay all start with empty caches, and leave the user's alone.
        for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"):
            os.environ[variable] = str(self.new_folder())
        # No start of clplay gains from an earlier one, unless an experiment asks for that.
        os.environ["CLPLAY_NO_CACHE"] = "1"
        self.clplay = Clplay(options.binary, options.platform, options.device)
        self.device = self.clplay.run(
            self.new_file("kernel void probe(global int *out) { out[get_global_id(0)] = 1; }\n"), "--once"
        )["device"]
        self.is_cpu: bool = self.device["type"] == "cpu"

    @cached_property
    def host(self) -> opencl.Host:
        """The device that clplay chose, opened in this process."""
        return opencl.Host(self.device["platform"], self.device["name"])

    @cached_property
    def raw_folder(self) -> Path:
        """Where measurements go before they are judged."""
        folder = self.options.save or self.new_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BenchError(f"cannot make {folder}: {error.strerror}") from None
        return folder.resolve()

    def salt(self) -> int:
        """A number that makes a source new to every compiler cache."""
        return next(self._salts)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder))

    def with_new_cache(self) -> dict[str, str]:
        """An environment in which clplay keeps its programs between starts."""
        return os.environ | {"CLPLAY_NO_CACHE": "", "CLPLAY_CACHE_DIR": str(self.new_folder())}

    def new_file(self, source: str) -> Path:
        path = self.new_folder() / "job.cl"
        path.write_text(source)
        return path

    def describe_hardware(self) -> str:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        return (
            f"Device: {self.device['name']} ({self.device['platform']}, driver {self.device['driver']}). "
            f"Host: {model[1] if model else os.uname().machine}, {self.cores} cores, {size(memory)}, "
            f"load {os.getloadavg()[0]:.1f} at the start."
        )


Experiment = Callable[[Context], Iterator[Row]]
