"""Whether another program has a file open.

Never ask this of a file that we have attached, since closing it would end our own lock.
"""

import fcntl
import signal
import sys
from contextlib import suppress
from pathlib import Path


def is_open_for_writing(path: Path) -> bool:
    """Whether a DuckDB has it open without `read_only`, which keeps out every other."""
    with path.open("rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


def is_open(path: Path) -> bool:
    """Whether a DuckDB has it open; on Linux any program, such as one that is copying it."""
    with path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
        if sys.platform == "linux":
            try:
                # Only a file's sole user gets a lease. The usual signal for its end would kill us.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError as error:
                return isinstance(error, BlockingIOError)
    return False


def system_locks() -> set[str]:
    """Each lock that Linux lists, also on a deleted file, as `process device:inode`."""
    with suppress(OSError):
        lines = Path("/proc/locks").read_text("ascii").splitlines()
        return {" ".join(line.split()[-4:-2]) for line in lines}
    return set()
