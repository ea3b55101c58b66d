"""Find the column that marks deleted records, and the one that orders the changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from pii_assets.discovery import plain_values
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.envelopes import OPS, Envelope
from pii_assets.schema.paths import folded

_OF_DEBEZIUM = ("__lsn", "__source_lsn", "__ts_ms")
# Each tool's marker, with its columns that order the changes. A row's own `updated_at` does not:
# a delete leaves it as it was, or fills it with a default.
_OF_TOOLS = {
    "__deleted": _OF_DEBEZIUM,
    "__op": _OF_DEBEZIUM,
    "_fivetran_deleted": ("_fivetran_synced",),
    "_sdc_deleted_at": ("_sdc_sequence", "_sdc_extracted_at"),
    "_ab_cdc_deleted_at": ("_ab_cdc_updated_at",),
    "_peerdb_is_deleted": ("_peerdb_version",),
    "op": ("ar_h_change_seq", "transact_seq", "dms_timestamp"),  # AWS DMS
}
_FLAGS = ("isdeleted", "deleted", "deletedflag", "softdeleted")
_TIMES = ("deletedat", "deletedon", "deleteddate", "datedeleted", "deletetime", "discardedat")
_UPDATES = ("updatedat", "modifiedat", "lastmodified", "lastmodifieddate", "lastupdated")


@dataclass(frozen=True)
class Marker:
    cells: Cells
    order: Cells | None
    values: dict[str, list[str]]
    """The keys of `deleted_when` beside `field`."""


def find_marker(columns: Sequence[Cells], envelope: Envelope | None = None) -> Marker | None:
    if envelope and envelope.op:
        by_path = {cells.path: cells for cells in columns}
        values = {"values": ["d"], "truncate_values": ["t"]}
        return Marker(by_path[envelope.op], by_path.get(envelope.order), values)
    named = {cells.own_path[0].lower(): cells for cells in columns if len(cells.own_path) == 1}
    for name, orders in _OF_TOOLS.items():
        is_op = name.endswith("op")
        if (cells := named.get(name)) and (not is_op or _are_ops(cells.values)):
            return Marker(cells, _order(named, orders), {"values": ["d"]} if is_op else {})
    named = {folded((name,)): cells for name, cells in named.items()}
    for name, cells in named.items():
        is_flag = name in _FLAGS and (not cells.values or plain_values.are_flags(cells.values))
        if is_flag or name in _TIMES:
            return Marker(cells, _order(named, _UPDATES), {})
    return None


def _are_ops(values: Sequence[str]) -> bool:
    return bool(values) and {value.lower() for value in values} <= {*OPS, "i"}


def _order(named: dict[str, Cells], names: Sequence[str]) -> Cells | None:
    """The first of these columns that holds nothing but times or numbers."""
    for cells in (named[name] for name in names if name in named):
        values = cells.values
        if values and (plain_values.are_moments(values) or all(map(str.isdigit, values))):
            return cells
    return None
