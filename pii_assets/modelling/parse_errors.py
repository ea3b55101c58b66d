"""Parse a dbt project in spite of files that dbt cannot read, and say which those are."""

import re
import shutil
from bisect import bisect_left
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.modelling.field_tests import entity_file_of, files_with_tests, remove_tests


def parse_what_works(
    parse: Callable[[Path], Any], folder: Path, spare: Path, own_files: Collection[str]
) -> tuple[Any, Path, dict[str, str]]:
    """The manifest, the folder that it is of, and why each model that it lacks is left out.

    dbt gives up at the first error. So the project is copied to `spare`, where each model that
    fails is deleted. A fault in another of the user's files leaves all their models out. An
    entity whose `data_tests` fail loses them there, which blocks its days.
    """
    broken: dict[str, str] = {}
    left, tested = set(own_files), set(files_with_tests(folder))
    while not (result := parse(folder)).success:
        cause = one_line(result.exception)
        if not (left or tested):
            raise PiiAssetsError(f"dbt_project cannot be parsed. {cause}")
        if folder != spare:
            shutil.rmtree(spare, ignore_errors=True)
            folder = shutil.copytree(folder, spare, ignore=_not_copied)
        if (named := _named(cause, tested)) or not left:
            for file in [named] if named else sorted(tested):
                tested.remove(file)
                remove_tests(spare / file)
                entity = entity_file_of(file)
                broken[entity] = f"{entity}: its `data_tests` cannot be parsed. {cause}"
            continue
        culprit = _named(cause, left) or _by_halving(parse, spare, cause, left)
        hint = " For who is current, use as_of()." if "_current' which" in cause else ""
        problem = f"dbt_project/{culprit} cannot be parsed. {cause}{hint}"
        for file in [culprit] if is_model(culprit) else sorted(left):
            left.remove(file)
            _delete(spare, file)
            if is_model(file):
                broken[Path(file).stem] = problem
        if not is_model(culprit):
            broken.setdefault(culprit, problem)
    return result.result, folder, broken


def _not_copied(folder: str, names: list[str]) -> list[str]:
    """dbt's output, and links to nothing. `copytree` would take any relative link for one."""
    return [n for n in names if n in ("target", "logs") or not Path(folder, n).exists()]


def _copies(spare: Path, names: Collection[str]) -> list[Path]:
    """These files in `spare`. dbt_project.yml may name a folder outside, which has no copy."""
    paths = ((spare / name).resolve() for name in names)
    return [path for path in paths if path.is_relative_to(spare.resolve())]


def _delete(spare: Path, name: str) -> None:
    for path in _copies(spare, [name]):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def is_model(file: str) -> bool:
    return file.startswith("models/") and file.endswith((".sql", ".py"))


def one_line(error: object) -> str:
    lines = [line.strip() for line in str(error).splitlines()]
    return " ".join(line for line in lines if line and not line.startswith(">"))


def _named(cause: str, files: Collection[str]) -> str:
    return next((f for f in sorted(files) if re.search(rf"{re.escape(f)}(?!\w)", cause)), "")


def _by_halving(
    parse: Callable[[Path], Any], folder: Path, cause: str, files: Collection[str]
) -> str:
    """Find the file that brings an error in which dbt names no file, as for a wrong `config`."""
    ordered = sorted(files, key=lambda file: (is_model(file), file))

    def fails_with_first(count: int) -> bool:
        hidden = [path.rename(f"{path}.hidden") for path in _copies(folder, ordered[count:])]
        result = parse(folder)
        for path in hidden:
            path.rename(path.with_suffix(""))
        return one_line(result.exception) == cause

    count = bisect_left(range(len(ordered)), True, key=fails_with_first)
    return ordered[count - 1] if count else ""
