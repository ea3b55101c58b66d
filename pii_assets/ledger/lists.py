"""The lists of erased people and of withdrawn files, which outlive a warehouse.

They lie in the state folder, which all environments share. Each warehouse has a copy, and
whichever side lacks an entry gets it from the other.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from pydantic import ValidationError

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.documents import Documents
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.subjects.erased_list import ErasedList
from pii_assets.warehouse.base import Warehouse

LEADING_ENV = "prod"
"""Withdrawals there apply everywhere. Those of any other environment apply only to itself."""


class ErasedStore:
    """The list of erased people, in the state folder and in the warehouse."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._project = warehouse.project
        self._file = warehouse.project.state / "erased.json"
        self._copies = Documents(warehouse, "_lists", ErasedList)
        self._turn = threading.Lock()
        self.shown = warehouse.project.shown(self._file)
        # Kept, so that a search for the first request has the key that the list will have.
        self._blank = ErasedList()

    def read(self) -> ErasedList:
        """The list, merged from both copies."""
        own, copy = self._in_file(), self._copies.all.get("erased")
        if own and copy and own.secret != copy.secret:
            raise PiiAssetsError(
                f"{self.shown} is not the list that this warehouse has. Move it away to get the "
                "warehouse's, then erase again whoever was only in the moved one."
            )
        if own and copy:
            return own if own == copy else own.merged(copy)
        return own or (copy or self._blank).model_copy(deep=True)

    @property
    def is_in_sync(self) -> bool:
        return self._in_file() == self._copies.all.get("erased")

    @contextmanager
    def editing(self) -> Iterator[ErasedList]:
        """Yield the list for changes under a lock, then save it to both places."""
        with self._turn:
            with locked(self._project, "erased"):
                erased = self.read()
                yield erased
                if (erased.requests or erased.renames) and erased != self._in_file():
                    self._write_file(erased)
            if erased.requests or erased.renames:
                self._copies.save({"erased": erased})

    def _write_file(self, erased: ErasedList) -> None:
        draft = self._file.with_suffix(".new")
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            file.write(erased.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._file)

    def _in_file(self) -> ErasedList | None:
        try:
            return ErasedList.model_validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise PiiAssetsError(
                f"{self.shown} is damaged, so erased people could come back. Restore it from your "
                "backup, or delete it to get the warehouse's copy."
            ) from None


class Withdrawn(NamedTuple):
    """A withdrawn file. It is listed as the empty file `withdrawn/<env>/<entity>/<day>/<checksum>`.

    So adding one needs no lock.
    """

    entity: str
    day: date
    checksum: str

    def add_to_list(self, project: Project) -> None:
        folder = project.state / "withdrawn" / project.env / self.entity / str(self.day)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.checksum).touch()


def withdrawn_files(project: Project) -> dict[Withdrawn, str]:
    """The withdrawals that apply here, each with the environment that made it."""
    return {
        Withdrawn(path.parts[-3], date.fromisoformat(path.parent.name), path.name): env
        for env in (project.env, LEADING_ENV)
        for path in (project.state / "withdrawn" / env).glob("*/????-??-??/[!.]*")
    }


def rename_in_withdrawn(project: Project, old: str, new: str) -> None:
    for path in list(project.state.glob(f"withdrawn/*/{old}/*/*")):
        os.renames(path, path.parents[2] / new / path.parent.name / path.name)
