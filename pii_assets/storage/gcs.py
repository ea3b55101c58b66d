"""A folder in Cloud Storage."""

import logging
import math
import os
from pathlib import Path

from fsspec import AbstractFileSystem
from gcsfs.core import GCSFileSystem  # the package's default class has experimental parts
from google.auth.exceptions import GoogleAuthError

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.extras import NO_CREDENTIALS
from pii_assets.storage.remote import Info, RemoteFolder

_TO_READ = ["storage.objects.list", "storage.objects.get"]
_TO_WRITE = ["storage.objects.create", "storage.objects.delete"]
_GRANT = "Grant it roles/storage.objectUser on the bucket; to only read, objectViewer is enough."

os.environ.setdefault("GCSFS_NO_TELEMETRY", "1")
logging.getLogger("gcsfs").disabled = True  # it logs errors, with the object's name


def _is_forbidden(error: Exception) -> bool:
    return isinstance(error, OSError) and str(error).startswith("Forbidden")


class GcsFolder(RemoteFolder):
    def _connect(self) -> AbstractFileSystem:
        # Left to itself, gcsfs goes on without credentials when it finds none.
        token = "anon" if os.environ.get("STORAGE_EMULATOR_HOST") else "google_default"
        return GCSFileSystem(project="", token=token, use_listings_cache=False)

    def _explain(self, error: Exception) -> str | None:
        bucket = self._address.server
        if isinstance(error, GoogleAuthError) or getattr(error, "code", None) == 401:
            return NO_CREDENTIALS
        if isinstance(error, FileNotFoundError):
            return f"{bucket} does not exist. Create it with `gcloud storage buckets create`."
        return f"{bucket} refuses this account. {_GRANT}" if _is_forbidden(error) else None

    def version(self, info: Info) -> tuple[str, float]:
        return str(info["generation"]), info["ctime"].timestamp()

    def download(self, system: AbstractFileSystem, path: str, copy: Path) -> None:
        # An object that is stored gzipped cannot be fetched in ranges.
        system.get_file(path, str(copy), concurrency=1)

    def _diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis:
        url, needed = self._address.server, _TO_READ + _TO_WRITE * write
        granted = self._ask("iam/testPermissions", permissions=needed).get("permissions", [])
        if lacking := sorted(set(needed) - set(granted)):
            message = f"This account lacks {', '.join(lacking)} on {url}. {_GRANT}"
            return Diagnosis(subject, "failed", message)
        if not holds_pii:
            return Diagnosis(subject, "ok", f"This account can use {url}.")
        if not (policy := self._ask("iam", optionsRequestedPolicyVersion=3)):
            fix = f"See who can read it with `gcloud storage buckets get-iam-policy {url}`."
            message = f"This account can use {url}, but not list its users. {fix}"
            return Diagnosis(subject, "warn", message)
        members = {name for binding in policy.get("bindings", []) for name in binding["members"]}
        if members & {"allUsers", "allAuthenticatedUsers"}:
            fix = f"Run `gcloud storage buckets update {url} --public-access-prevention`."
            return Diagnosis(subject, "failed", f"{url} is public, and holds raw PII. {fix}")
        return Diagnosis(subject, "ok", f"{url} is open to: {', '.join(sorted(members))}.")

    def kept_copies(self) -> list[str]:
        url, notes = self._address.server, []
        try:
            bucket = self._ask()
        except PiiAssetsError:
            bucket = {}
        if not bucket:
            look = f"gcloud storage buckets describe {url}"
            return [f"{url} may keep deleted files; this account cannot tell. See `{look}`."]
        update = f"gcloud storage buckets update {url}"
        if seconds := int(bucket.get("softDeletePolicy", {}).get("retentionDurationSeconds", 0)):
            notes.append(
                f"Soft delete keeps the deleted files of {url} for {math.ceil(seconds / 86400)} "
                f"days. Turn it off with `{update} --clear-soft-delete`."
            )
        if bucket.get("versioning", {}).get("enabled"):
            notes.append(
                f"Versioning keeps the deleted files of {url}. Turn it off with "
                f"`{update} --no-versioning`, and delete the old versions."
            )
        return notes

    def _ask(self, *about: str, **parameters: object) -> Info:
        """What the JSON API says of the bucket; nothing, if this account may not know."""
        with self.connected() as system:
            try:
                path = "/".join(["b", self._address.host, *about])
                return dict(system.call("GET", path, json_out=True, **parameters))
            except OSError as error:
                if not _is_forbidden(error):
                    raise
                return {}
