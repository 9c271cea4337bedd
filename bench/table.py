"""The rows of the report, and the way that figures are written."""

from dataclasses import dataclass

HEADING = "| Row | What | clplay | Floor or peer | Target | Met |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    what: str
    figure: str
    beside: str = ""
    target: str = ""
    met: bool | None = None
    # Paragraphs to print below the table.
    details: tuple[str, ...] = ()

    def markdown(self, name: str) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        cells = (name, self.what, self.figure, self.beside, self.target, met)
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    if seconds >= 0.1:
        return f"{seconds * 1e3:.0f} ms"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} µs"


def size(count: float) -> str:
    return f"{count / 2**30:.2f} GiB" if count >= 2**30 else f"{count / 2**20:.1f} MiB"
