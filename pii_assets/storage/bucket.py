"""A folder in Cloud Storage."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from google.api_core.exceptions import NotFound, PreconditionFailed
from google.cloud.storage import Blob, Bucket, Client

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.reading import is_stray
from pii_assets.storage.base import MANIFEST, Folder, StoredFile
from pii_assets.storage.bucket_access import diagnose_bucket, guarded


@dataclass(frozen=True)
class BucketFile(StoredFile):
    blob: Blob
    folder: "BucketFolder"

    @cached_property
    def checksum(self) -> str:
        try:
            with self.on_disk() as path, path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except PiiAssetsError:
            # Loading it will fail that one day, and say why.
            return f"unreadable-{self.stamp}"

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        with self.folder.staging() as folder:
            # The readers go by the end of the name.
            path = folder / f"file{''.join(PurePosixPath(self.name).suffixes[-2:])}"
            is_packed = path.suffix.lower() == ".gz"
            with guarded(self.blob.bucket.name):
                try:
                    self.blob.download_to_filename(
                        str(path), raw_download=is_packed, if_generation_match=int(self.stamp)
                    )
                except (NotFound, PreconditionFailed):
                    raise PiiAssetsError("it was replaced during the run. Run again.") from None
            yield path


class BucketFolder(Folder):
    def __init__(self, url: str, transfers: Path) -> None:
        self.shown = url
        self._name, _, self._prefix = url.removeprefix("gs://").partition("/")
        self._transfers = transfers

    @cached_property
    def _bucket(self) -> Bucket:
        return Client(project=None).bucket(self._name)

    def _key(self, place: str) -> str:
        return "/".join(filter(None, (self._prefix, place)))

    def _below(self, place: str) -> dict[str, Blob]:
        prefix = f"{self._key(place)}/"
        with guarded(self._name):
            return {b.name.removeprefix(prefix): b for b in self._bucket.list_blobs(prefix=prefix)}

    def entries(self, place: str = "") -> dict[str, bool]:
        prefix = f"{self._key(place)}/".lstrip("/")
        with guarded(self._name):
            listing = self._bucket.list_blobs(prefix=prefix, delimiter="/")
            keys = sorted([*(blob.name for blob in listing), *listing.prefixes])
        found = {key.removeprefix(prefix).rstrip("/"): key.endswith("/") for key in keys}
        return {name: is_folder for name, is_folder in found.items() if name and not is_stray(name)}

    def files(self, place: str) -> Iterator[StoredFile]:
        for name, blob in self._below(place).items():
            # The console marks an empty folder with an object whose name ends in a slash.
            if all(part and not is_stray(part) for part in name.split("/")):
                written = blob.time_created.timestamp()
                yield BucketFile(name, written, written, str(blob.generation), blob, self)

    def put(self, file: Path, place: str) -> None:
        with guarded(self._name):
            self._bucket.blob(self._key(place)).upload_from_filename(str(file))

    @contextmanager
    def staging(self) -> Iterator[Path]:
        self._transfers.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._transfers) as folder:
            yield Path(folder)

    def publish(self, staged: Path, place: str) -> None:
        """A bucket cannot swap a folder in one step, so the manifest goes first and comes last."""
        self.remove(place)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == MANIFEST):
            self.put(file, f"{place}/{file.name}")

    def remove(self, place: str) -> None:
        names = sorted(self._below(place), key=lambda name: name != MANIFEST)
        with guarded(self._name):
            for name in names:
                with suppress(NotFound):
                    self._bucket.delete_blob(f"{self._key(place)}/{name}")

    def move(self, place: str, target: str) -> None:
        with guarded(self._name):
            self._bucket.rename_blob(self._bucket.blob(self._key(place)), self._key(target))

    def diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis:
        try:
            with guarded(self._name):
                return diagnose_bucket(self._bucket, subject, write=write, holds_pii=holds_pii)
        except PiiAssetsError as error:
            return Diagnosis(subject, "failed", str(error))
