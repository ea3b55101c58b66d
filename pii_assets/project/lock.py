"""Runs that meet take turns."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pii_assets.project.folder import Project

log = logging.getLogger("pii_assets")


@contextmanager
def locked(project: Project, name: str) -> Iterator[None]:
    """Hold a named lock, waiting for it if need be. The system releases it if the holder dies."""
    with (project.state / f"{name}.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning("Waiting for another run to finish.")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
