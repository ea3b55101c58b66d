"""Private folders for files that are downloaded, unpacked, decrypted or spilled."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pii_assets.project.folder import Project

# Its input ends when this process does, even by SIGKILL.
_DELETE_AT_END = "trap '' HUP INT TERM; read -r _; rm -rf -- \"$0\""


@contextmanager
def scratch_folder(project: Project) -> Iterator[Path]:
    """An empty folder. It is locked while in use, so that another command leaves it alone."""
    clear_scratch(project)
    with ExitStack() as stack:
        with _locked(project.transfers.parent):
            project.transfers.mkdir(exist_ok=True)
            folder = Path(tempfile.mkdtemp(dir=project.transfers))
            stack.enter_context(_locked(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty folder outside any project.

    No later command would clear it after a kill, so a second process waits to delete it.
    """
    with tempfile.TemporaryDirectory(prefix="pii-assets-") as folder:
        command = ["/bin/sh", "-c", _DELETE_AT_END, folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
            yield Path(folder)


def clear_scratch(project: Project) -> None:
    """Delete what killed commands have left, in every environment."""
    root = project.transfers.parent
    root.mkdir(mode=0o700, exist_ok=True)
    with _locked(root):
        for folder in root.glob("*/*"):
            with suppress(BlockingIOError, FileNotFoundError), _locked(folder, fcntl.LOCK_NB):
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
