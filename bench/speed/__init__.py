"""How long people wait for clplay, and what it costs their machine."""

from ..context import Experiment
from . import arrays, edits, frames, front_end, marking, recovery, resources, scaling, starts, tables

EXPERIMENTS: dict[str, Experiment] = {
    "first": edits.first_output,
    "all": edits.all_variants,
    "start": starts.unchanged,
    "no-compile": edits.without_compiling,
    "front-end": front_end.reading,
    "launch": frames.first_frame,
    "keys": frames.keys,
    "recovery": recovery.after_crash,
    "arrays": arrays.fill_compare_summarize,
    "expect": arrays.expect,
    "memory": resources.peak_memory,
    "tables": tables.reading,
    "builds": resources.many_builds,
    "scaling": scaling.tenfold,
    "idle": resources.idle,
    "mark": marking.a_class,
}
