"""dbt's manifest in the form that dagster-dbt reads."""

import json
from contextlib import suppress
from typing import Any

from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.lock import locked

_NOT_PARSED = ("target", "logs", ".user.yml")


def manifest_of(dbt: Dbt) -> dict[str, Any]:
    """The manifest, cached for as long as the files stay the same.

    The generated files must have been written.
    """
    project, of_files = dbt.project, _fingerprint(dbt)
    cache = project.state / f"manifest_{project.env}.json"
    with suppress(FileNotFoundError, ValueError):
        cached: dict[str, Any] = json.loads(cache.read_bytes())
        if cached["of_files"] == of_files:
            return cached
    parsed: dict[str, Any] = dbt.manifest.writable_manifest().to_dict()
    manifest = parsed | {"macros": {}, "of_files": of_files}
    with locked(project, "dbt"):
        cache.write_text(json.dumps(manifest, default=str), "utf-8")
    return manifest


def _fingerprint(dbt: Dbt) -> str:
    tops = (path for path in dbt.project.dbt_build.iterdir() if path.name not in _NOT_PARSED)
    files = sorted(path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    contents = {str(path): path.read_bytes() for path in files}
    # The definitions cover a package that is linked from elsewhere.
    return fingerprint(contents, [table.definition for table in dbt.graph])
