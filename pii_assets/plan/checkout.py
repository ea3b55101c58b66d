"""A project's files as they are now, or at a git ref, in a folder of their own."""

import posixpath
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.modelling.project_copy import copy_own_files
from pii_assets.project.settings import SETTINGS_FILE

PATHS = (SETTINGS_FILE, "definitions.py", "dbt_project")
_LINK, _SUBMODULE = b"120000", b"160000"
_MOST_LINKS = 8


def copy_project(root: Path, folder: Path, names: Collection[str] = PATHS) -> None:
    """Copy these files and folders, following links, but not what a run has written."""
    folder.mkdir()
    copy_own_files(root, folder, names)


class Checkout:
    """Reads one commit, and changes nothing in the repository."""

    def __init__(self, root: Path, ref: str) -> None:
        self._root = root
        self._prefix = self._git("rev-parse", "--show-prefix").decode().removesuffix("\n")
        try:
            found = self._commit_of(ref)
        except UsageError:
            is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
            raise UsageError(
                f"This {'shallow ' * is_shallow}clone has no commit {ref}. Fetch the branch, as in "
                "`git fetch --depth 1 origin main`, and use `--against FETCH_HEAD`."
            ) from None
        self._commit = found.decode().strip()

    def write(self, folder: Path) -> None:
        """Write the commit's project into a folder. What git ignores is copied as it is now."""
        copy_project(self._root, folder, self.ignored(*PATHS))
        for name in PATHS:
            self._extract(self._prefix + name, folder / name)
        if self.ignored(".env"):
            (folder / ".env").symlink_to(self._root / ".env")
        else:
            self._extract(self._prefix + ".env", folder / ".env")

    def ignored(self, *paths: str) -> list[str]:
        """The files and folders at or below these paths that git ignores."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listing = self._git("ls-files", *options, "--", *paths)
        return listing.decode(errors="surrogateescape").split("\0")[:-1]

    def _commit_of(self, ref: str) -> bytes:
        """Resolve a ref, or else origin's branch of that name, as a fresh clone has it."""
        try:
            return self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except UsageError:
            return self._git("show-ref", "--verify", "--hash", f"refs/remotes/origin/{ref}")

    def _extract(self, path: str, place: Path, links_followed: int = 0) -> None:
        for mode, name, content in self._files(path):
            copy = place / posixpath.relpath(name, path)
            if mode != _LINK:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), content.decode()))
            if links_followed < _MOST_LINKS and not target.startswith(("/", "..")):
                self._extract(target, copy, links_followed + 1)

    def _files(self, path: str) -> Iterator[tuple[bytes, str, bytes]]:
        """The mode, path and content of each file at or below a path from the repository's top."""
        listing = self._git("ls-tree", "-r", "-z", "--full-tree", self._commit, "--", path)
        entries = [line.split(b"\t", 1) for line in listing.split(b"\0")[:-1]]
        files = [(*head.split(), name) for head, name in entries if head[:6] != _SUBMODULE]
        contents = self._git("cat-file", "--batch", stdin=b"".join(f[2] + b"\n" for f in files))
        end = -1
        for mode, _, _, name in files:
            start = contents.index(b"\n", end + 1) + 1
            end = start + int(contents[end + 1 : start].split()[2])
            yield mode, name.decode(errors="surrogateescape"), contents[start:end]

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "--literal-pathspecs", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self._root, input=stdin, capture_output=True, check=False
            )
        except FileNotFoundError:
            raise UsageError("--against needs git. Install it.") from None
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise UsageError(
                f"--against needs a git repository that it can read. git says: {cause}"
            )
        return done.stdout
