"""The ways to break code. None of them knows anything about a particular kernel."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .tokens import Body

OPERATORS = {
    "+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<",
    "&&": "||", "||": "&&", "==": "!=", "!=": "==", "+=": "-=", "-=": "+=", "*=": "+=", "|=": "=",
}  # fmt: skip
FUNCTIONS = {"min": "max", "max": "min", "atomic_add": "atomic_max", "atomic_inc": "atomic_dec"}
ROUNDINGS = {"_rte": "_rtz", "_rtz": "_rte", "_rtn": "_rtp", "_sat": ""}
BOUNDS = {
    "<": ("<=", "+ 1 <"),
    "<=": ("<", "- 1 <="),
    ">": (">=", "> 1 +"),
    ">=": (">", "+ 1 >="),
}
IDS = {"get_global_id": "get_local_id", "get_local_id": "get_group_id", "get_group_id": "get_local_id"}
LANES = {"x": "y", "y": "x", "z": "w", "w": "z", "lo": "hi", "hi": "lo", "odd": "even", "even": "odd"}
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "|=", "&=", "^=")
STORING_CALL = re.compile(r"atomic_|vstore|write_image")
ENDS_A_TERM = (*OPERATORS.keys() - {"*", "/", "%"}, *BOUNDS, "?", ":", ",", ";")


@dataclass(frozen=True)
class Edit:
    """`template` replaces the source from `start` to `end`, and `{}` in it is what stood there."""

    start: int
    end: int
    template: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.template.format(source[self.start : self.end]) + source[self.end :]


def edit(body: Body, first: int, last: int, template: str) -> Edit:
    return Edit(body.tokens[first].start, body.tokens[last].end, template)


def operator(body: Body, at: int) -> Iterator[Edit]:
    text = body.text(at)
    if text in OPERATORS and body.is_binary(at):
        yield edit(body, at, at, OPERATORS[text])
    if text in FUNCTIONS:
        yield edit(body, at, at, FUNCTIONS[text])
    for suffix, other in ROUNDINGS.items():
        if suffix in text:
            yield edit(body, at, at, text.replace(suffix, other))


def index(body: Body, at: int) -> Iterator[Edit]:
    text = body.text(at)
    if text == "[" and not body.tokens[at - 2].is_type:
        for template in ("({}) + 1", "({}) ^ 1", "({}) / 2"):
            yield edit(body, at + 1, body.find(at + 1) - 1, template)
    if text in IDS:
        yield edit(body, at, at, IDS[text])
    if text in LANES and body.text(at - 1) == ".":
        yield edit(body, at, at, LANES[text])


def bound(body: Body, at: int) -> Iterator[Edit]:
    for other in BOUNDS.get(body.text(at), ()):
        yield edit(body, at, at, other)


def constant(body: Body, at: int) -> Iterator[Edit]:
    text = body.text(at)
    if whole := re.fullmatch(r"(0x[\dA-Fa-f]+|\d+)(u?)", text):
        value = int(whole[1], 0)
        for other in (value + 1, value - 1) if value else (1,):
            yield edit(body, at, at, f"{other}{whole[2]}")
    elif text[0].isdigit():
        for factor in ("1.01f", "0.999f"):
            yield edit(body, at, at, f"({{}} * {factor})")


def dropped_store(body: Body, at: int) -> Iterator[Edit]:
    """Drops it for all work-items, or for one column of them."""
    if not starts_statement(body, at) or body.tokens[at].is_type or body.text(at) in ("if", "for", "while"):
        return
    end = body.find(at, (";",))
    if body.find(at, ("{",)) < end:
        return
    if STORING_CALL.match(body.text(at)) or body.find(at, ASSIGNMENTS) < end:
        yield edit(body, at, end - 1, "")
        yield edit(body, at, end - 1, "if (get_global_id(0) != 1) {}")


def starts_statement(body: Body, at: int) -> bool:
    openings = (place for place in range(at) if body.text(place) == "(")
    around = {body.find(place + 1): body.text(place - 1) for place in openings}
    if any(closing >= at for closing in around):
        return False
    return body.text(at - 1) in ("", ";", "{", "}") or around.get(at - 1) in ("if", "for", "while")


def dropped_term(body: Body, at: int) -> Iterator[Edit]:
    """Drops a term of a sum, or a factor of a product."""
    text = body.text(at)
    if text in ("+", "-", "*", "/") and body.is_binary(at):
        stops = ENDS_A_TERM if text in "+-" else (*ENDS_A_TERM, "*", "/", "%")
        yield edit(body, at, body.find(at + 1, stops) - 1, "")


KINDS: dict[str, Callable[[Body, int], Iterator[Edit]]] = {
    "operator": operator,
    "index": index,
    "bound": bound,
    "constant": constant,
    "dropped store": dropped_store,
    "dropped term": dropped_term,
}
