"""What was stopped before it was published, and what was published and then taken back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from pii_assets.gate.scan_check import SCAN
from pii_assets.ledger.entries import Entry, Leak, Status
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.export_files import has_files
from pii_assets.lifecycle.recheck_published import MAY_SHOW_PEOPLE
from pii_assets.modelling.graph import Graph
from pii_assets.redaction import redact
from pii_assets.report.words import failure_words, leak_words, quoted
from pii_assets.warehouse.tables import EXPORT, TableId

_STOPPED: tuple[Status, ...] = ("blocked", "failed")
_GONE = "The project no longer has this table."
_EMPTIED = "The column is empty. Its values are in quarantine until somebody decides."


@dataclass(frozen=True)
class Incident:
    """Some days that were stopped or taken back. Its times are in the ledger's microseconds."""

    table: TableId
    days: frozenset[date]
    found_at: int
    leaks: Sequence[Leak]
    causes: tuple[str, ...]
    now: str = ""
    is_open: bool = False
    published_at: int = 0
    """Of the version that was taken back; 0 for a block."""
    first_published_at: int = 0
    taken_back_at: int = 0
    was_exported: bool = False
    run_id: str = ""

    @property
    def findings(self) -> list[str]:
        return [*map(leak_words, self.leaks), *self.causes]


def incidents(graph: Graph, ledger: Ledger) -> list[Incident]:
    """The incidents, newest first. Days that one run stopped or took back for one cause are one."""
    lives: dict[tuple[TableId, date], list[Entry]] = defaultdict(list)
    for entry in ledger.history([*_STOPPED, "published", "amended", "removed", "expired"]):
        lives[entry.table, entry.day].append(entry)
    alike = defaultdict(list)
    for (table, day), life in lives.items():
        taken = list(_taken_back(life, lives.get((TableId(EXPORT, table.name), day), [])))
        blocks = [b for b in _blocks(life) if all(b.found_at != t.found_at for t in taken)]
        if graph.lacks(table):
            blocks = [replace(b, now=_GONE, is_open=False) if b.is_open else b for b in blocks]
        for one in (*taken, *blocks):
            kinds = frozenset((leak.column, leak.kind) for leak in one.leaks)
            alike[table, one.run_id, kinds, one.causes, one.now, one.was_exported].append(one)
    return sorted(map(_merged, alike.values()), key=lambda incident: -incident.found_at)


def _blocks(life: list[Entry]) -> Iterator[Incident]:
    """An incident for each unbroken series of a day's stopped attempts."""
    series: list[Entry] = []
    has_version = False
    for entry in (*life, None):
        if entry and entry.status in _STOPPED:
            series.append(entry)
        elif not entry or entry.status != "amended":
            if series:
                checks = (
                    c for stop in series for c in stop.evidence.checks if c.outcome == "block"
                )
                leaks = {(x.column, x.kind): x for stop in series for x in _worst(stop)}
                names = dict.fromkeys(c.name for c in checks if not (leaks and c.name == SCAN))
                causes = (*map(failure_words, names),) or ("The run met an error.",) * (not leaks)
                waiting = "Still blocked." + " The version before it stays." * has_version
                first, now = series[0], _outcome(entry) if entry else waiting
                found = (first.table, frozenset([first.day]), first.recorded_at, [*leaks.values()])
                yield Incident(*found, causes, now, not entry, run_id=first.run_id)
            series, has_version = [], bool(entry and entry.status == "published")


def _worst(entry: Entry) -> list[Leak]:
    return sorted(entry.evidence.leaks, key=lambda leak: leak.cells)


def _taken_back(life: list[Entry], exports: list[Entry]) -> Iterator[Incident]:
    for place, entry in enumerate(life):
        if entry.status not in ("amended", "removed"):
            continue
        before, after = life[:place], life[place + 1 :]
        versions = [e for e in before if e.status == "published"]
        kept = [e for e in before if e.status in ("published", "amended")]
        columns = set(entry.evidence.emptied).difference(*(e.evidence.emptied for e in kept[-1:]))
        if not versions or not (columns or entry.evidence.message == MAY_SHOW_PEOPLE):
            continue
        leaks = {(x.column, x.kind): x for x in entry.evidence.quarantined if x.column in columns}
        cause = "Its figures may have shown single people."
        if columns:
            names = quoted(map(redact, sorted(columns)))
            cause = f"The project was edited to mask or drop what it showed in {names}."
        since = versions[-1].recorded_at
        stops = [e for e in before if e.status in _STOPPED and e.recorded_at > since]
        ends = (e for e in after if e.status not in _STOPPED)
        end = next((e for e in ends if e.status != "amended" or _is_back(e, columns)), None)
        is_open = bool(leaks) and not end
        yield Incident(
            entry.table,
            frozenset([entry.day]),
            next((e for e in stops if leaks and e.evidence.leaks), entry).recorded_at,
            [*leaks.values()],
            () if leaks else (cause,),
            _outcome(end) if end else _EMPTIED if leaks else "It stays out.",
            is_open,
            since,
            versions[0].recorded_at,
            entry.recorded_at,
            any(since < e.recorded_at < entry.recorded_at and _is_written(e) for e in exports),
            entry.run_id,
        )


def _is_back(entry: Entry, columns: set[str]) -> bool:
    return columns.isdisjoint(entry.evidence.emptied)


def _is_written(entry: Entry) -> bool:
    return entry.status == "published" and has_files(entry)


def _outcome(entry: Entry) -> str:
    return {
        "published": "A later version passed its checks and was published.",
        "amended": "The finding was cleared, and the values were put back.",
        "expired": "The day has expired.",
    }.get(entry.status, "The day was removed.")


def _merged(same: list[Incident]) -> Incident:
    cells = Counter[tuple[str, str]]()
    for leak in (leak for one in same for leak in one.leaks):
        cells[leak.column, leak.kind] += leak.cells
    return replace(
        same[0],
        days=frozenset(day for one in same for day in one.days),
        leaks=[Leak(column=column, kind=kind, cells=n) for (column, kind), n in cells.items()],
        found_at=min(one.found_at for one in same),
        published_at=min(one.published_at for one in same),
        first_published_at=min(one.first_published_at for one in same),
        taken_back_at=max(one.taken_back_at for one in same),
    )
