"""What `training/` has learned of words. docs/scrub.md names the sources and their licences."""

from pathlib import Path

FILES = {
    name: Path(__file__).with_name(f"{name}.parquet")
    for name in ("words", "endings", "weights", "roles")
}
