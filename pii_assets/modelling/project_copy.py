"""Copy the files that a project's users wrote or installed, without what runs have written."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.modelling.generate import GENERATED, write_if_changed
from pii_assets.project.folder import Project

_WRITTEN_BY_RUNS = (
    *("target", "logs", "profiles.yml", ".user.yml"),
    *(GENERATED, f"macros/{GENERATED}", f"models/*/{GENERATED}"),
)


def copy_own_files(root: Path, folder: Path, names: Collection[str]) -> None:
    """Make these files and folders of `folder` the same as those of `root`."""
    wanted = set(_own_files(root, names))
    for stale in set(_own_files(folder, names)) - wanted:
        (folder / stale).unlink()
        with suppress(OSError):  # dbt would take an empty folder for a package
            os.removedirs((folder / stale).parent)
    for name in wanted:
        write_if_changed(folder / name, (root / name).read_bytes())


def copy_for_dbt(project: Project, parsed_files: Iterable[str]) -> None:
    """dbt needs the generated files beside the user's, so with `state` set it works on a copy."""
    if project.dbt_build == project.dbt:
        return
    if outside := [name for name in parsed_files if name.startswith("..")]:
        raise UsageError(
            f"dbt_project/dbt_project.yml brings in {outside[0]}, which is outside dbt_project/, "
            "where dbt does not find it with `state` set. Move its folder there, or link it there."
        )
    copy_own_files(project.root, project.dbt_build.parent, [project.dbt.name])


def _own_files(root: Path, names: Iterable[str]) -> Iterator[Path]:
    """Their paths from `root`. Links are followed."""
    written = {path for pattern in _WRITTEN_BY_RUNS for path in root.glob(f"dbt_project/{pattern}")}

    def walk(path: Path, inside: frozenset[Path]) -> Iterator[Path]:
        if path in written or path.name == ".git":
            return
        if path.is_file():
            yield path.relative_to(root)
        elif path.is_dir() and path.resolve() not in inside:
            for child in path.iterdir():
                yield from walk(child, inside | {path.resolve()})

    for name in names:
        yield from walk(root / name, frozenset([root]))
