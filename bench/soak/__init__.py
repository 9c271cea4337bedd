"""Whether one UI outlasts a long day of good and bad saves."""

from ..context import Experiment
from . import session

EXPERIMENTS: dict[str, Experiment] = {"soak": session.soak}
