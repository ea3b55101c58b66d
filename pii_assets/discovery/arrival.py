"""Land a file under a name that is safe to publish and replaces no earlier delivery."""

import shlex
from datetime import date
from itertools import count
from pathlib import Path

from pii_assets.discovery.file_names import holds_pii, split_name
from pii_assets.ingest.dated_files import dated_files
from pii_assets.ingest.landing import land
from pii_assets.project.folder import Project
from pii_assets.storage import landing_of
from pii_assets.storage.base import checksum_of


def land_safely(
    project: Project, file: Path, own_name: str, entity: str, day: date
) -> tuple[str, list[str]]:
    """Land a file, and return its place with notes for the user."""
    dated = (other for on, other in dated_files(project, entity) or () if on == day)
    landed = {f.name.lower(): f for f in (*dated, *landing_of(project).files(f"{entity}/{day}"))}
    checksum = checksum_of(file)
    if same := next((other for other in landed.values() if other.checksum == checksum), None):
        fix = f"Its name looks personal and would be published. Rename it in {same.folder}/."
        return same.address, [fix] if holds_pii(same.name) else []
    stem, ending = split_name(own_name)
    notes = []
    if holds_pii(own_name):
        stem = entity
        notes.append("Its name looks personal and would be published, so the copy has another.")
    names = (f"{stem}_{number}{ending}" if number > 1 else stem + ending for number in count(1))
    # Some file systems do not tell the cases apart.
    name = next(name for name in names if name.lower() not in landed)
    if first := landed.get((stem + ending).lower()):
        notes.append(
            "That day has a different file of this name, and both will be loaded. If this one "
            f"replaces it: pii-assets withdraw {shlex.quote(first.address)}"
        )
    return land(project, file, entity, day, name), notes
