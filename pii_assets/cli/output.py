"""Tables and progress on the terminal. Users' text is never read as markup."""

import logging
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from pii_assets.phrases import printable

COLOURS = {
    "ok": 32,
    **dict.fromkeys(("warn", "due", "held"), 33),
    **dict.fromkeys(("blocked", "failed", "damaged", "quarantined"), 31),
}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose columns are never cut or wrapped, so that a pipe gets whole values."""
    body = list(rows)
    texts = [list(header), *([printable(str(value)) for value in row] for row in body)]
    widths = [max(cell_len(row[i]) for row in texts) for i in range(len(header))]
    numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]
    texts.insert(1, ["-" * width for width in widths])
    for row in texts:
        cells = (
            text.rjust(width) if is_number else _coloured(set_cell_size(text, width), name)
            for text, width, is_number, name in zip(row, widths, numeric, header, strict=True)
        )
        print("  ".join(cells).rstrip())


def _coloured(text: str, column: str) -> str:
    colour = (
        COLOURS.get(text.partition(" ")[0].rstrip(",:")) if column in ("checks", "state") else None
    )
    return f"\033[{colour}m{text}\033[0m" if colour and sys.stdout.isatty() else text


def show_progress() -> None:
    log = logging.getLogger("pii_assets")
    log.setLevel(logging.INFO)
    log.handlers[:] = [logging.StreamHandler(sys.stderr)]
    log.propagate = False
