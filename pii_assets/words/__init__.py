"""Recognise people's names and street addresses.

`training/` makes the tables in this folder. docs/scrub.md names their sources and licences.
"""

from pathlib import Path

FILES = {
    name: Path(__file__).with_name(f"{name}.parquet")
    for name in ("words", "endings", "weights", "roles")
}
