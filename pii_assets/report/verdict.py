"""Whether all is in order, and a line for each thing that needs attention."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pii_assets.catalogue import kind_of_name
from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.landing import misplaced
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.leftovers import leftovers
from pii_assets.lifecycle.retention import overdue_days
from pii_assets.lifecycle.upkeep import check_safe_to_build, damage
from pii_assets.lifecycle.withdrawal import outstanding_withdrawals
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner, Request
from pii_assets.report.days import Fates, checks_that
from pii_assets.report.edits import unapplied_edits
from pii_assets.report.holdings import PLACES, Holdings
from pii_assets.report.words import failure_words, kinds_words, quoted, spans
from pii_assets.schema.matching import Match
from pii_assets.warehouse.tables import LAKE, OPEN_LAYERS, Days, TableId


class Concern(NamedTuple):
    title: str
    lines: list[str]
    section: str
    is_warning: bool = False


class Verdict:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        graph, ledger = planner.graph, planner.ledger
        self._damaged, self._due = damage(ledger), planner.planned_days(Request(retry=False))
        self.overdue = overdue_days(planner)
        self.holdings = Holdings(planner, self._damaged)
        pending = {
            t: d | self._damaged.get(t, set()) for t, d in (self._damaged | self._due).items()
        }
        self.fates = Fates(graph, ledger, pending, self.overdue)
        self.concerns = [c for c in (*self._problems(), *self._warnings()) if c.lines]
        self.problems = [concern for concern in self.concerns if not concern.is_warning]

    @property
    def text(self) -> str:
        if self.problems:
            titles = ", ".join(concern.title for concern in self.problems)
            return f"NOT IN ORDER: {titles}. See `pii-assets status`."
        if not self.fates.all:
            return "Nothing has been run yet."
        warnings = f" Note: {', '.join(c.title for c in self.concerns)}." * bool(self.concerns)
        on_record = counted(len(self.fates.all), "day")
        return f"In order: {on_record} on record, and none is stopped or due.{warnings}"

    def _problems(self) -> Iterator[Concern]:
        planner, holdings = self._planner, self.holdings
        graph, ledger = planner.graph, planner.ledger
        lines = [
            f"`{table.name}` shows {quoted(names)} unmasked."
            for table in holdings.of
            if table.layer in OPEN_LAYERS
            if (names := [c.name for c in ledger.tables[table].columns if c.is_readable])
        ]
        yield _counted(lines, "open table", "with readable personal data", "fields")
        blocked = {table: set(self.fates.days(table, "blocked")) for table in self.fates.of_table}
        held = {table: set(self.fates.days(table, "held")) for table in self.fates.of_table}
        yield _of_days(
            blocked if any(blocked.values()) else held, "stopped by a check", "incidents"
        )
        yield _of_days(self.overdue, "kept past retention", "processing")
        lines = [
            f"{'Lifting an erasure' if r.is_lift else 'An erasure'} by `{r.field}`"
            f"{f', reference {r.reference},' * bool(r.reference)} waits for the next run."
            for r in ledger.receipts.outstanding(ledger.erased.read())
        ]
        lines += ["A withdrawn file is still stored."] * bool(outstanding_withdrawals(ledger))
        yield _counted(lines, "request", "not carried out", "requests")
        lines = [*unapplied_edits(planner, self._due)]
        yield _counted(lines, "edit", "not yet applied", "fields")
        left = dict.fromkeys(t.name for t in (*leftovers(graph, ledger), *holdings.unknown_exports))
        missed = "is still stored, but nothing describes it. Erasure and retention may miss it."
        yield _counted([f"`{name}` {missed}" for name in left], "leftover", "", "places")
        yield _of_days(self._damaged, "not stored as published", "days")
        lines = [f"`{name}` cannot be built, so it stays as it was." for name in graph.broken]
        yield _counted(lines, "model", "broken", "places")
        lines = [f"The files of `{name}` could not be listed." for name in planner.sources.outages]
        yield _counted(lines, "source", "out of reach", "places")
        try:
            check_safe_to_build(planner)
        except PiiAssetsError:
            yield Concern("Runs are refused", ["An engineer has to mend the storage."], "days")
        yield _of_days(self._due, "due", "days")

    def _warnings(self) -> Iterator[Concern]:
        ledger, fates = self._planner.ledger, self.fates
        warned: dict[tuple[str, str], set[date]] = defaultdict(set)
        for table in fates.of_table:
            for day, entry in ledger.published[table].items():
                for name in set(checks_that(entry, "warn")) - {"new_columns"}:
                    warned[table.name, name].add(day)
        lines = [f"`{t}`, {spans(days)}: {failure_words(n)}" for (t, n), days in warned.items()]
        days = counted(len(set().union(*warned.values())), "day")
        yield Concern(f"{days} published with a warning", lines, "days", True)
        lines, total = [], 0
        for name, columns in _undeclared(self._planner, ledger).items():
            kinds = kinds_words({kind for kind in map(kind_of_name, columns) if kind})
            hint = f" Going by the headers, that includes {kinds}." * bool(kinds)
            lines.append(f"`{name}` has {len(columns):,}, kept raw and not published.{hint}")
            total += len(columns)
        yield Concern(counted(total, "undeclared column"), lines, "terms", True)
        strays = len(misplaced(self._planner.graph.project))
        line = "Erasure and retention do not reach what no entity reads. It may be personal."
        yield Concern(
            f"{counted(strays, 'item')} in landing not loaded", [line][:strays], "places", True
        )


def _counted(lines: list[str], noun: str, state: str, section: str) -> Concern:
    return Concern(f"{counted(len(lines), noun)} {state}".strip(), lines, section)


def _of_days(found: Days, state: str, section: str) -> Concern:
    """A line for each entity or model, with the places concerned."""
    by_name = defaultdict(list)
    for table in filter(found.get, found):
        by_name[table.name].append(table)
    lines = [
        f"`{name}` ({', '.join(PLACES[table.layer][0].lower() for table in tables)}): "
        f"{spans(set().union(*(found[table] for table in tables)))}."
        for name, tables in by_name.items()
    ]
    return Concern(f"{counted(len(set().union(*found.values())), 'day')} {state}", lines, section)


def _undeclared(planner: Planner, ledger: Ledger) -> dict[str, set[str]]:
    found = {}
    for name, entity in planner.graph.entities.items():
        deliveries = (ledger.deliveries.on(name, d) for d in ledger.published[TableId(LAKE, name)])
        shapes = {(f.columns, f.tabular) for one in deliveries for f in one.loaded.values()}
        found[name] = {column for shape in shapes for column in Match(entity, *shape).undeclared}
    return {name: columns for name, columns in found.items() if columns}
