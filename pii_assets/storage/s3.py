"""A folder in S3, or in a store that speaks its protocol."""

from botocore.exceptions import NoCredentialsError, PartialCredentialsError, ProfileNotFound
from fsspec import AbstractFileSystem
from s3fs import S3FileSystem

from pii_assets.storage.remote import Info, RemoteFolder


class S3Folder(RemoteFolder):
    def _connect(self) -> AbstractFileSystem:
        return S3FileSystem(use_listings_cache=False)

    def _explain(self, error: Exception) -> str | None:
        bucket = self._address.server
        if isinstance(error, NoCredentialsError | PartialCredentialsError | ProfileNotFound):
            return (
                f"There are no credentials for {bucket}. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID "
                "and AWS_SECRET_ACCESS_KEY."
            )
        if isinstance(error, PermissionError):
            return (
                f"{bucket} refuses these credentials. Renew them, or allow them s3:ListBucket and "
                "s3:GetObject; to write, also s3:PutObject and s3:DeleteObject."
            )
        if isinstance(error, FileNotFoundError):
            return f"{bucket} does not exist. Create it with `aws s3 mb {bucket}`."
        return None

    def version(self, info: Info) -> tuple[str, float]:
        return info["ETag"].strip('"'), info["LastModified"].timestamp()
