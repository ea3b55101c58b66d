"""Where files are landed and exported: a folder on this machine, a bucket or an SFTP server."""

from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.extras import needing
from pii_assets.project.folder import Project
from pii_assets.schema.address import Address, is_url
from pii_assets.storage.base import Folder
from pii_assets.storage.disk import DiskFolder


def landing_of(project: Project) -> Folder:
    return folder_at(project, project.settings.landing)


def exports_of(project: Project) -> Folder:
    return folder_at(project, f"{project.settings.exports.rstrip('/')}/{project.env}")


def folder_at(project: Project, place: str) -> Folder:
    """The folder at a URL, or at a path from the project's folder."""
    place = place.replace("{env}", project.env)
    if not is_url(place):
        path = project.root / Path(place).expanduser()
        return DiskFolder(path, project.shown(path))
    try:
        address = Address.of(place)
    except ValueError as error:
        raise UsageError(f"That URL cannot be used: {error}.") from None
    with needing(f"{address.scheme}://", address.scheme):
        if address.scheme == "gs":
            from pii_assets.storage.gcs import GcsFolder

            return GcsFolder(project, address)
        if address.scheme == "s3":
            from pii_assets.storage.s3 import S3Folder

            return S3Folder(project, address)
        from pii_assets.storage.sftp import SftpFolder

        return SftpFolder(project, address)
