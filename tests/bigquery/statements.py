"""The statements that grow with an entity's fields, as BigQuery would get them. None is run."""

import jinja2

from pii_assets.gate.known_values import known_fields
from pii_assets.gate.names_and_addresses import names_and_addresses
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import pattern_findings
from pii_assets.macros import Macros, _files_by_macro
from pii_assets.modelling.facts import masked_facts
from pii_assets.modelling.models import masked_model, typed_model
from pii_assets.plan.empty_bigquery import EmptyBigQuery
from pii_assets.subjects.links import Links
from pii_assets.subjects.shifts import shift_route
from pii_assets.warehouse.tables import Column

TABLE = "`a-project-with-a-very-long-name`.`datapool_pii`.`the_name_of_a_table`"


class Recorder(EmptyBigQuery):
    sent: list[str]

    def rows(self, sql):
        self.sent.append(sql)
        # Every column is doubtful, so that the closer comparison follows.
        return [(None, *[1] * sql.count("countif("))] if "as shows_text" in sql else []


def statement_sizes(project, entity):
    """The length of the longest statement of each step."""
    warehouse = Recorder(project)
    types, route = warehouse.sql["types"], shift_route(Links({"t": entity}), "t")
    raw = [Column(field.name, types[field.field_type].upper()) for field in entity.fields]
    facts = masked_facts(entity, set(), "prod")
    suspects = [c for c in raw if c.name not in entity.treatments and c.family != "other"]
    same_person = SamePerson(warehouse, TABLE, "ingest_date", known_fields(entity, raw, "prod"))
    masked = [Column(column.name, column.type) for column in facts]
    warehouse.sent = [
        _compiled(warehouse, typed_model(entity)),
        _compiled(warehouse, masked_model(entity, [], route)),
    ]
    pattern_findings(warehouse, TABLE, masked, facts=facts)
    list(names_and_addresses(warehouse, TABLE, suspects))
    list(same_person.copies_in(suspects))
    return list(map(len, warehouse.sent))


def _compiled(warehouse, model):
    macros = Macros("bigquery", warehouse.variables)
    context = {name: getattr(macros, name) for name in _files_by_macro() if name in model}
    tables = dict.fromkeys(("ref", "source"), lambda *_: TABLE)
    return jinja2.Template(model).render(context | tables)
