"""Finds the code in an OpenCL C file: the bodies of its functions, tables and macros."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
PREPROCESSOR_LINE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
MACRO_HEAD = re.compile(r"\s*#\s*define\s+(\w+)(?:\(.*?\))?")
TOKEN = re.compile(r"\d(?:[pP][-+]|[\w.])*|\w+|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|[^\s\\]")
TYPE = re.compile(
    r"(?:u?(?:char|short|int|long)|half|float|double)\d*"
    r"|bool|void|size_t|event_t|union|const|global|local|private|constant"
)
OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int

    @property
    def is_type(self) -> bool:
        return TYPE.fullmatch(self.text) is not None


@dataclass(frozen=True)
class Body:
    name: str
    is_kernel: bool
    tokens: list[Token]

    def text(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""

    def is_binary(self, at: int) -> bool:
        """Tells `a * b` from `int *p`, and `a - b` from `-b`."""
        follows_value = re.fullmatch(r"[\w.]+|[)\]]", self.text(at - 1)) is not None
        is_cast = self.text(at - 1) == ")" and self.text(at - 2) == "*"
        return follows_value and not is_cast and not self.tokens[at - 1].is_type

    def find(self, start: int, stops: tuple[str, ...] = ()) -> int:
        """The next of `stops` outside brackets, or else the end of the bracket that `start` is in."""
        depth = 0
        for at in range(start, len(self.tokens)):
            text = self.text(at)
            if depth == 0 and (text in stops or text in CLOSING):
                return at
            depth += (text in OPENING) - (text in CLOSING)
        return len(self.tokens)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """Leaves everything else in its place."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def split(text: str, start: int, end: int) -> list[Token]:
    return [Token(found[0], *found.span()) for found in TOKEN.finditer(text, start, end)]


def bodies(source: str) -> Iterator[Body]:
    code = blank(COMMENT, source)
    for line in PREPROCESSOR_LINE.finditer(code):
        if head := MACRO_HEAD.match(code, line.start(), line.end()):
            yield Body(head[1], False, split(code, head.end(), line.end()))

    file = Body("", False, split(blank(PREPROCESSOR_LINE, code), 0, len(code)))
    start = 0
    while (brace := file.find(start, ("{",))) < len(file.tokens):
        name = file.text(file.find(start, ("(", "[")) - 1)
        is_kernel = any(token.text == "kernel" for token in file.tokens[start:brace])
        end = file.find(brace + 1)
        yield Body(name, is_kernel, file.tokens[brace + 1 : end])
        start = end + 1
