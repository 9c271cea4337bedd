"""Draws the output of `tmux capture-pane -e` as SVG, from standard input to standard output."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

WIDTH, HEIGHT, MARGIN = 9, 18, 12
PAPER = "#14171f"

# Fonts leave gaps between block characters, so these are drawn: left, top, width and height.
BLOCKS = {block: (0.0, 0.0, (at + 1) / 8, 1.0) for at, block in enumerate("▏▎▍▌▋▊▉█")}
BLOCKS |= {block: (0.0, 1 - (at + 1) / 8, 1.0, (at + 1) / 8) for at, block in enumerate("▁▂▃▄▅▆▇")}
BLOCKS |= {"▀": (0.0, 0.0, 1.0, 0.5), "▔": (0.0, 0.0, 1.0, 0.125)}


@dataclass(frozen=True)
class Pen:
    ink: str = "#d6dbe5"
    paper: str = PAPER
    bold: bool = False
    italic: bool = False
    reverse: bool = False

    def as_shown(self) -> "Pen":
        return replace(self, ink=self.paper, paper=self.ink) if self.reverse else self

    def after(self, codes: list[int]) -> "Pen":
        """The pen once an escape sequence with these numbers has changed it."""
        match codes:
            case []:
                return self
            case [38 | 48 as which, 2, red, green, blue, *rest]:
                colour = f"#{red:02x}{green:02x}{blue:02x}"
                return (replace(self, ink=colour) if which == 38 else replace(self, paper=colour)).after(rest)
        changes = {
            0: Pen(),
            1: replace(self, bold=True),
            3: replace(self, italic=True),
            7: replace(self, reverse=True),
            27: replace(self, reverse=False),
            39: replace(self, ink=Pen.ink),
            49: replace(self, paper=PAPER),
        }
        return changes.get(codes[0], self).after(codes[1:])


def cells(capture: str) -> Iterator[tuple[int, int, str, Pen]]:
    pen = Pen()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                yield column, row, character, pen.as_shown()
                column += 1
            else:
                pen = pen.after([int(code or 0) for code in codes.split(";")])


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width * WIDTH}" height="{height * HEIGHT}"'
    return f'<rect x="{x * WIDTH}" y="{y * HEIGHT}" {size} fill="{colour}" shape-rendering="crispEdges"/>'


def glyph(column: int, row: int, character: str, pen: Pen) -> str:
    if character in BLOCKS:
        left, top, width, height = BLOCKS[character]
        return rectangle(column + left, row + top, width, height, pen.ink)
    if character == "░":
        return f'<g opacity="0.25">{rectangle(column, row, 1, 1, pen.ink)}</g>'
    style = ' font-weight="bold"' * pen.bold + ' font-style="italic"' * pen.italic
    place = f'x="{column * WIDTH}" y="{row * HEIGHT + 14}"'
    return f'<text {place} fill="{pen.ink}"{style}>{escape(character)}</text>'


def main() -> None:
    screen = list(cells(sys.stdin.read()))
    width = (max(column for column, *_ in screen) + 1) * WIDTH + 2 * MARGIN
    height = (screen[-1][1] + 1) * HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">')
    print(f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>')
    print(f'<g transform="translate({MARGIN} {MARGIN})" font-family="DejaVu Sans Mono" font-size="15">')
    print(*(rectangle(column, row, 1, 1, pen.paper) for column, row, _, pen in screen if pen.paper != PAPER))
    print(*(glyph(*cell) for cell in screen if cell[2] != " "))
    print("</g></svg>")


if __name__ == "__main__":
    main()
