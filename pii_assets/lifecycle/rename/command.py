"""Rename an entity, with its files, tables, erasures and withdrawals."""

from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.ledger.lists import rename_in_withdrawn
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.rename.files import check_renaming, keep_offsets, rename_in_project
from pii_assets.lifecycle.rename.tables import finish_renames, has_days, unknown_on_lists
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.subjects.erased_list import Rename


def rename_entity(project: Project, old: str, new: str) -> list[Path]:
    """Rename an entity, or finish a rename begun by hand. Returns the files that changed."""
    check_renaming(project, old, new)
    if not (project.file_of(old) or project.file_of(new)):
        known = ", ".join(path.stem for path in project.entity_files) or "none yet"
        raise UsageError(f"There is no entity {old}. This project has: {known}.")
    changed = rename_in_project(project, old, new)
    with opened(Dbt(Project.at(project.root)), write=True) as planner:
        graph, ledger = planner.graph, planner.ledger
        if not (changed or has_days(ledger, old) or old in unknown_on_lists(graph, ledger)):
            raise UsageError(f"Nothing here has the name {old}. Check its spelling.")
        changed += keep_offsets(project, graph.links, old, new)
        rename_in_withdrawn(project, old, new)
        with ledger.erased.editing() as erased:
            erased.rename(Rename(old=old, new=new))
        finish_renames(graph, ledger)
    return list(dict.fromkeys(changed))
