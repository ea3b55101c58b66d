"""Which table each dbt test gates, and which other tables it needs first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import DbtTest, TableTest
from pii_assets.modelling.facts import wider
from pii_assets.modelling.graph import Graph, Table
from pii_assets.subjects.links import file_of
from pii_assets.warehouse.tables import EXPORT, LAKE, TableId


def add_tests(graph: Graph, tests: Iterable[DbtTest]) -> None:
    unparsed = [
        DbtTest.unreadable("data_tests", file_of(name), [f"{name}_pii"])
        for name in graph.entities
        if file_of(name) in graph.broken
    ]
    tables = {t.dbt_name: t.id for t in graph if t.id.layer not in (LAKE, EXPORT)}
    for test in (*sorted(tests, key=lambda test: test.name), *unparsed):
        placed = _with_reads(graph, test, tables)
        for owner in list(_owners(graph, placed.test, tables)):
            _add(graph, graph[_built_last(graph, owner, placed.reads)], placed)


def _with_reads(graph: Graph, test: DbtTest, tables: dict[str, TableId]) -> TableTest:
    unknown = test.inputs.keys() - tables.keys() - graph.steps.keys() - graph.broken.keys()
    try:
        if unknown:
            raise PiiAssetsError(f"It reads {min(unknown)}, which is no model. Mend the name.")
        reads = graph.reading(test.inputs).tables
    except PiiAssetsError as error:
        return TableTest(test.title, test.model_copy(update={"refusal": str(error)}), {}, [])
    behind = graph.reading({test.parent: "ref"}).tables if test.parent in test.inputs else {}
    current = [table for table in behind if reads[table] == "day"]
    reads |= {t: "snapshot" if _is_whole_each_day(graph, t) else "history" for t in current}
    return TableTest(test.title, test, reads, current)


def _is_whole_each_day(graph: Graph, table: TableId) -> bool:
    if entity := graph[table].entity:
        return entity.delivery == "snapshot"
    inputs = graph[table].inputs.items()
    return bool(inputs) and all(r != "day" or _is_whole_each_day(graph, i) for i, r in inputs)


def _owners(graph: Graph, test: DbtTest, tables: dict[str, TableId]) -> Iterator[TableId]:
    """The table that it is about, or the models that read the steps that it is about."""
    names = {test.subject} if test.subject else set(test.inputs)
    if not names.isdisjoint(graph.broken):
        return
    if about := [table for name, table in tables.items() if name in names]:
        yield about[-1]
    elif steps := names & graph.steps.keys():
        yield from (t.id for t in graph if not steps.isdisjoint(step.name for step in t.steps))
    else:
        cause = test.refusal or "Read what it tests with ref()."
        graph.broken[test.name] = f"{test.file}: {test.title} tests no table. {cause}"


def _built_last(graph: Graph, owner: TableId, reads: Iterable[TableId]) -> TableId:
    """The table that a test gates: its owner, or a table that it reads and that is built later."""
    later = next((table for table in reads if owner in _all_before(graph, table)), None)
    return _built_last(graph, later, reads) if later else owner


def _all_before(graph: Graph, table: TableId) -> set[TableId]:
    found, new = set[TableId](), {table}
    while new := {first for each in new for first in graph.before(each)} - found:
        found |= new
    return found


def _add(graph: Graph, table: Table, placed: TableTest) -> None:
    test = placed.test
    if test.refusal:
        test = test.model_copy(update={"inputs": {}})
    steps = [step.checksum for step in graph.reading(test.inputs).steps]
    definition = fingerprint(table.definition, test.title, test.checksum, test.refusal, steps)
    if test.is_unit:
        unit_tests = [*table.unit_tests, test]
        graph.tables[table.id] = replace(table, unit_tests=unit_tests, definition=definition)
        return
    if any(other.test.name == test.name for other in table.data_tests):
        return
    title = re.sub(r"\W", "_", test.title, flags=re.ASCII)  # Dagster takes no other letters
    taken = {other.name for other in table.data_tests}
    name = next(n for i in count(1) if (n := title if i == 1 else f"{title}_{i}") not in taken)
    compared = dict(table.compared_with)
    for other, reach in placed.reads.items():
        if other != table.id:
            compared[other] = wider(reach, compared.get(other, reach))
    graph.tables[table.id] = replace(
        table,
        data_tests=[*table.data_tests, placed._replace(name=name, test=test)],
        compared_with=compared,
        definition=definition,
    )
