"""Lay the tables out as a picture, from the landed files to the exports."""

from collections import defaultdict
from dataclasses import dataclass

from pii_assets.ledger.stored_tables import StoredTables
from pii_assets.modelling.graph import Graph, Table
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII, POOL, TableId

MODELS = "models"
HEADINGS = {
    LAKE: (LAKE, "engineers"),
    PII: (PII, "accredited people"),
    POOL: (POOL, "analysts"),
    MODELS: (f"{POOL} models", "analysts"),
    MARTS: (MARTS, "everyone"),
    EXPORT: ("exports", "outsiders"),
}
WIDTH, HEIGHT, COLUMN, ROW, TOP, MARGIN = 150, 28, 184, 38, 58, 12


@dataclass(frozen=True)
class Node:
    table: TableId
    x: int
    y: int
    content: str
    """`raw`, `masked` or `clear`."""


class Flow:
    """Entities take a row each. A model takes a row of its own, so no arrow runs behind a box."""

    node_width, node_height = WIDTH, HEIGHT

    def __init__(self, graph: Graph, stored: StoredTables) -> None:
        self._graph = graph
        self._stored = stored
        used = [name for name in HEADINGS if any(_column(table) == name for table in graph)]
        left = {name: MARGIN + COLUMN * number for number, name in enumerate(used)}
        self.headings = [(x, *HEADINGS[name]) for name, x in left.items()]
        rows = self._rows()
        self.nodes = {
            t.id: Node(t.id, left[_column(t)], TOP + ROW * rows[t.id.name], self._content(t))
            for t in graph
        }
        self.arrows = [
            _curve(self.nodes[source], self.nodes[table.id])
            for table in graph
            for source in table.inputs
        ]
        self.width = COLUMN * (len(used) - 1) + WIDTH + 2 * MARGIN
        self.height = TOP + ROW * len(rows)
        self.restricted_width = COLUMN + WIDTH + 2 * MARGIN

    def _rows(self) -> dict[str, int]:
        """Each model stands below the last of its inputs, which keeps the arrows short."""
        graph, order = self._graph, list(self._graph.entities)
        below: dict[str, int] = defaultdict(int)
        for table in graph:
            if table.model:
                last = max((source.name for source in table.inputs), key=order.index, default="")
                below[last] += 1
                order.insert(order.index(last) + below[last] if last else 0, table.id.name)
        return {name: row for row, name in enumerate(order)}

    def _content(self, table: Table) -> str:
        if table.id.layer == EXPORT:
            return self._content(self._graph[next(iter(table.inputs))])
        if any(c.is_readable for c in table.facts or self._stored[table.id].columns):
            return "raw"
        return "masked" if table.about_people and table.id.layer != MARTS else "clear"


def _column(table: Table) -> str:
    return MODELS if table.model and table.id.layer == POOL else table.id.layer


def _curve(source: Node, target: Node) -> str:
    """It runs along its own row, which is free, and turns just before the target's column."""
    y1, y2, x2 = source.y + HEIGHT // 2, target.y + HEIGHT // 2, target.x - 2
    gap = COLUMN - WIDTH
    if source.x >= target.x:
        return f"M{source.x} {y1}C{x2 - gap} {y1} {x2 - gap} {y2} {x2} {y2}"
    turn = target.x - gap
    return f"M{source.x + WIDTH} {y1}H{turn}C{turn + 20} {y1} {turn + 4} {y2} {x2 - 6} {y2}H{x2}"
