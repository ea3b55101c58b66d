"""The tags by which Dagster knows that a day is stale.

Dagster writes them only for outputs, and an output would stand for every day of a run's range.
"""

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.entries import PUBLISHED, Entry
from pii_assets.orchestration.keys import asset_key, seeds_of
from pii_assets.planning.planner import Inputs, Planner
from pii_assets.warehouse.tables import LAKE


def version_tags(planner: Planner, entry: Entry, last_event: int) -> dict[str, str]:
    """The version tags of one materialization. `last_event` is the id of Dagster's newest event."""
    graph, ledger = planner.graph, planner.ledger
    tags = {"dagster/data_version": _data_version(entry)}
    table = graph.tables.get(entry.table)
    if not table or table.id.layer == LAKE or entry.status not in PUBLISHED:
        return tags
    is_new = entry.status == "published" and entry.run_id == ledger.run_id
    is_current = is_new or entry.version == Inputs(planner, table).version(entry.day)
    tags["dagster/code_version"] = table.definition if is_current else "earlier"
    for source in table.inputs:
        key = asset_key(source, graph.project.env).to_user_string()
        read = ledger.published[source].get(entry.day)
        tags[f"dagster/input_data_version/{key}"] = _data_version(read) if read else "NULL"
        tags[f"dagster/input_event_pointer/{key}"] = str(last_event)
    for seed in seeds_of(table):  # its content is part of the code version
        key = asset_key(seed, graph.project.env).to_user_string()
        tags[f"dagster/input_data_version/{key}"] = "INITIAL"
        tags[f"dagster/input_event_pointer/{key}"] = "NULL"
    return tags


def _data_version(entry: Entry) -> str:
    """A day's data version. Expiry does not change it, so later tables do not go stale."""
    return fingerprint(entry.version, entry.rows, entry.evidence.emptied)
