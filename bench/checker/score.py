"""How many labelled faults a checker finds, and how many right kernels it blames."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..clplay import PATIENCE, Result
from ..context import Context
from ..options import REPOSITORY
from ..table import Row
from . import cases, oclgrind
from .cases import Case, Finding, Verdict

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
INTEL = CACHE / "clplay/intel-opencl-rt/etc/OpenCL/vendors/intel-ocl-cpu.icd"
# What the cases in `modern.cl` need. PoCL 5 has sub-groups, but not all of the rest.
MODERN = {"sub-groups", "work-group functions", "generic address space", "OpenCL 2 atomics"}
# In this order, since a race may be said to lack a barrier.
WORDS = {
    "restrict": r"\brestrict\b",
    "sampler": r"\bsampler\b",
    "image": r"\bimage\b",
    "race": r"\brace\b",
    "unwritten": r"uninitialized|unwritten",
    "barrier": r"\bbarrier\b",
    "bounds": r"\b(?:read|wrote)\b",
}


@dataclass
class Score:
    verdicts: list[Verdict] = field(default_factory=list)
    faults: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)

    def add(self, case: Case, findings: list[Finding] | None) -> None:
        verdict = case.judge(findings)
        self.verdicts.append(verdict)
        self.faults += bool(case.kind)
        if verdict not in (Verdict.ON_ITS_LINE, Verdict.PASSED):
            said = [f" (lines {sorted(first.lines)}: {first.text})" for first in (findings or [])[:1]]
            self.failures.append(f"- {case.title}: {verdict.value}{''.join(said)}")

    def row(self, checker: str, has_target: bool) -> Row:
        count = self.verdicts.count
        found = count(Verdict.ON_ITS_LINE) + count(Verdict.ELSEWHERE)
        figure = (
            f"{found} of {self.faults} faults found, {count(Verdict.ON_ITS_LINE)} on their lines; "
            f"{count(Verdict.FALSE_ALARM)} false alarms in {len(self.verdicts) - self.faults}; "
            f"cannot run {count(Verdict.CANNOT_RUN)}; skipped {self.skipped}"
        )
        details = ("\n".join([f"{checker}:", "", *self.failures]),) if self.failures else ()
        if not has_target:
            return Row(checker, "", figure, details=details)
        met = bool(self.verdicts) and not self.failures
        return Row(
            checker, figure, target="every fault on its line, no false alarm", met=met, details=details
        )


@dataclass(frozen=True)
class Runtime:
    device: Result
    environment: dict[str, str]


def runtimes(context: Context) -> list[Runtime]:
    """The device that was chosen, or else the default one and Intel's, as `scripts/test` installs it."""
    options, found = context.options, [Runtime(context.device, dict(os.environ))]
    if not (options.platform or options.device) and INTEL.is_file():
        environment = os.environ | {"OCL_ICD_VENDORS": str(INTEL)}
        probe = context.clplay.run(REPOSITORY / "samples/vector_add.cl", "--once", environment=environment)
        found.append(Runtime(probe["device"], environment))
    return found


def findings_in(result: Result, name: str) -> list[Finding] | None:
    """None if the checker has not covered the variant."""
    status = next((variant["status"] for variant in result["variants"] if variant["name"] == name), None)
    if status in (None, "build_error", "launch_error", "crash", "timeout", "unsupported", "skipped"):
        return None
    found = []
    for said in result["diagnostics"]:
        if name in said["variants"] and said["severity"] != "note":
            others = re.findall(r"\bline (\d+)", f"{said['message']} {said['hint']}")
            lines = frozenset([said["line"] or 0, *map(int, others)])
            found.append(Finding(cases.kind_of(said["message"], WORDS), lines, said["message"]))
    return found


def score_on(context: Context, device: Result, environment: dict[str, str]) -> Score:
    score = Score()
    for file in context.options.chosen(cases.files(only_safe=device["type"] != "cpu")):
        if "modern" in file.name and not MODERN.issubset(device["features"]):
            score.skipped += len(cases.read(file))
            continue
        result = context.clplay.attempt("check", file, "--builtin", environment=environment)
        for case in cases.read(file):
            score.add(case, findings_in(result, case.name))
    return score


def builtin(context: Context) -> Iterator[Row]:
    for runtime in runtimes(context):
        device, environment = runtime.device, runtime.environment
        name = f"`check --builtin` on {device['platform']}"
        yield score_on(context, device, environment).row(name, has_target=True)
        if device["type"] == "cpu":
            optimized = score_on(context, device, environment | {"CLPLAY_NO_DRAFTS": "1"})
            yield optimized.row(f"{name}, without drafts", has_target=True)


def of_oclgrind(context: Context) -> Iterator[Row]:
    settings = {"as it comes": [], "with `-cl-opt-disable`": ["--build-options", "-cl-opt-disable"]}
    scores = {setting: Score() for setting in settings}
    # Intel's runtime can export every case.
    environment = runtimes(context)[-1].environment
    for file in context.options.chosen(cases.files(only_safe=False)):
        folder = context.new_folder()
        host = oclgrind.export(context.clplay, oclgrind.idle_copy(file, folder), folder, environment)
        for case in cases.read(file):
            for setting, flags in settings.items():
                run = (
                    host.simulate(case.name, PATIENCE, "--uninitialized", *flags)
                    if host and case.name in host.variants
                    else None
                )
                scores[setting].add(case, oclgrind.findings(run) if run else None)
    for setting, score in scores.items():
        yield score.row(f"Oclgrind, {setting}", has_target=False)
