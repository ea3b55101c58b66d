"""A mart's rows are about enough people, and `group_size` really counts people."""

from collections.abc import Iterator, Sequence

from pii_assets.catalogue import words_of
from pii_assets.gate.checks import Check
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.phrases import counted
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import IDS, ROLES, singular
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import MARTS, POOL

_SHARED_BY_STRANGERS = ("DOB", "ADDRESS", "FINANCIAL", "SENSITIVE", "IP")


class GroupSize:
    def __init__(self, warehouse: Warehouse, graph: Graph, table: Table, model: HandWritten):
        self._warehouse = warehouse
        self._graph = graph
        self._model = model
        self._minimum = model.options.min_group_size
        self.applies = table.id.layer == MARTS and table.about_people
        self.is_shown = f"group_size >= {self._minimum}" if self.applies else "true"
        """SQL for the rows that may be published."""

    def check(self, overcounts: Sequence[str], withheld: int) -> Check:
        note = f"Withheld {counted(withheld, 'row')} about fewer than {self._minimum} people."
        return Check.of("group_size", overcounts, note=note)

    def overcounts(self, source: Table, facts: Sequence[ColumnFacts], rows: str) -> Iterator[str]:
        """`count(*)` of an input's `rows` is the number of people only while each has one row."""
        entity, macro = source.entity, self._model.inputs[source.dbt_name]
        # `unique_keys` has checked an entity's own key, day by day.
        unique = entity.published_key if entity and not entity.array and macro != "history" else []
        for key in _person_keys(self._graph, facts):
            repeats = "count({0}) > count(distinct {0})".format(self._warehouse.quoted(key))
            if [key] != unique and self._warehouse.rows(f"select {repeats} from {rows}")[0][0]:
                yield (
                    f"{self._model.file}: `group_size` counts rows, but several rows have one "
                    f"{key}, so a group could be a single person. "
                    f"Use `count(distinct {key}) as group_size`."
                )


def _person_keys(graph: Graph, columns: Sequence[ColumnFacts]) -> Iterator[str]:
    """The columns that on their own say which person a row is about: keys, and tokens."""
    entities = graph.project.entities
    keys = {e.primary_key[0] for e in entities.values() if e.treatments and len(e.primary_key) == 1}
    links = (link for entity in entities.values() for link in entity.belongs_to or [])
    keys |= {link.fields[0] for link in links if len(link.fields) == 1}
    made_from = {c.name: c.origins[0] for c in columns if c.per_person and len(c.origins) == 1}
    fields = {}
    for column, (layer, owner, name) in made_from.items():
        distinct = {c.name: c.field.name for c in entities[owner].published if c.is_distinct}
        if field := distinct.get(name) if layer == POOL else name:
            fields[column] = (owner, field)
    for column, (owner, field) in fields.items():
        entity = entities[owner]
        treatment = entity.treatments.get(field)
        kind = treatment.kind if treatment and entity.published_name(field) else None
        is_token = kind and kind not in _SHARED_BY_STRANGERS
        # Two customers who share an email are two people; two orders that do are not.
        is_told = _is_keyed_by_person(entity) and (owner, entity.primary_key[0]) in fields.values()
        if field in keys or (is_token and not is_told):
            yield column


def _is_keyed_by_person(entity: EntitySchema) -> bool:
    """As by `customer_id`, by `id` in a table of users, or by an SSN."""
    if len(entity.primary_key) != 1:
        return False
    [key] = entity.primary_key
    if key in entity.treatments and entity.treatments[key].kind in ("EMAIL", "PHONE", "SSN", "ID"):
        return True
    words = [word for word in words_of(f"{entity.entity_name} {key}") if word not in IDS]
    return any(word in ROLES or singular(word) in ROLES for word in words[-1:])
