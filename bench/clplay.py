"""Runs clplay as a script would, once or watching a file."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from . import processes
from .errors import BenchError

Result = dict[str, Any]

# Seconds to wait for anything before calling it stuck.
PATIENCE = 120


def require_ok(result: Result) -> Result:
    """A time means nothing if the job failed."""
    if result["exit_code"] != 0 or any(variant["status"] != "ok" for variant in result["variants"]):
        messages = "; ".join(diagnostic["message"] for diagnostic in result["diagnostics"])
        raise BenchError(f"clplay failed the job: {messages}")
    return result


def save(path: Path, source: str) -> float:
    """Saves by renaming, as many editors do, and returns the moment of the save."""
    draft = path.with_suffix(".draft")
    draft.write_text(source)
    moment = time.perf_counter()
    draft.replace(path)
    return moment


class Watcher:
    """A running `clplay run --watch --json`."""

    def __init__(self, path: Path, pid: int, output: IO[str]) -> None:
        self.pid = pid
        self._path = path
        self._lines: queue.Queue[str] = queue.Queue()
        self._last_save = 0
        threading.Thread(target=self._read, args=(output,), daemon=True).start()
        self.first = self._next_result()

    def save(self, source: str) -> tuple[Result, float]:
        """Returns the result, and the seconds from the save to it."""
        start = save(self._path, source)
        return self._next_result(), time.perf_counter() - start

    def time_save(self, source: str) -> float:
        result, seconds = self.save(source)
        require_ok(result)
        return seconds

    def _read(self, output: IO[str]) -> None:
        for line in output:
            self._lines.put(line)
        self._lines.put("")

    def _next_result(self) -> Result:
        while True:
            try:
                line = self._lines.get(timeout=PATIENCE)
            except queue.Empty:
                raise BenchError(f"clplay gave no result within {PATIENCE} s of a save") from None
            if not line:
                raise BenchError("clplay exited while it was watching")
            result: Result = json.loads(line)
            if result["save"] > self._last_save:
                self._last_save = result["save"]
                return result


class Clplay:
    def __init__(self, binary: Path, platform: str | None, device: str | None) -> None:
        self._binary = binary
        choices = {"--platform": platform, "--device": device}
        self._choice = [f"{flag}={value}" for flag, value in choices.items() if value]

    def command(self, *arguments: str | Path) -> list[str]:
        return [str(self._binary), *map(str, arguments), *self._choice]

    def run(self, path: Path, *flags: str, environment: dict[str, str] | None = None) -> Result:
        return require_ok(self.attempt("run", path, *flags, environment=environment))

    def attempt(
        self, verb: str, path: Path, *flags: str, environment: dict[str, str] | None = None
    ) -> Result:
        """Returns the result of a failure too."""
        command = self.command(verb, path, "--json", *flags)
        done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=PATIENCE)
        if not done.stdout:
            raise BenchError(f"clplay exited with {done.returncode} and no result\n{done.stderr}")
        result: Result = json.loads(done.stdout)
        return result

    @contextmanager
    def watch(
        self, path: Path, *flags: str, environment: dict[str, str] | None = None, must_pass: bool = True
    ) -> Iterator[Watcher]:
        command = self.command("run", path, "--watch", "--json", *flags)
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
        )
        assert process.stdout
        try:
            watcher = Watcher(path, process.pid, process.stdout)
            if must_pass:
                require_ok(watcher.first)
            yield watcher
        finally:
            processes.stop(process)
