"""What a computed column inherits from those that it is made of."""

from collections.abc import Sequence

from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.schema.quasi_identifiers import is_quasi_name
from pii_assets.schema.treatment import mask_by_environment
from pii_assets.warehouse.tables import PII, Column

RISKS = [None, "MEDIUM", "HIGH", "CRITICAL"]
_PASSED_ON = ("per_person", "has_fakes", "is_quasi", "is_quasi_by_default")


def inherited(column: ColumnFacts, sources: Sequence[ColumnFacts]) -> ColumnFacts:
    """The column's facts, made as personal as the most personal of its sources."""
    worst = max(sources, key=lambda c: (c.is_readable, RISKS.index(c.risk)), default=column)
    flags = {
        flag: any(getattr(source, flag) for source in (column, *sources)) for flag in _PASSED_ON
    }
    return column.model_copy(update=worst.model_dump(include={"kind", "risk", "mask"}) | flags)


def inherited_facts(
    column: Column, sources: Sequence[ColumnFacts], model: HandWritten, env: str
) -> ColumnFacts:
    """The facts of a hand-written model's column, from its sources and the model's options."""

    def past_the_gate(source: ColumnFacts) -> ColumnFacts:
        """A raw source counts as masked, since the gate blocks any copy of its values."""
        is_raw = source.is_readable and all(layer == PII for layer, *_ in source.origins)
        if is_raw and mask_by_environment(env, source.risk) != READABLE:
            return source.model_copy(update={"mask": "HAND-WRITTEN"})
        return source

    allow = {kind: reason for source in sources for kind, reason in source.allow.items()}
    own = ColumnFacts(
        name=column.name,
        type=column.type,
        description=model.column_descriptions.get(column.name, ""),
        allow=(allow if len(sources) == 1 else {}) | {**model.options.allow.get(column.name, {})},
        origins=sorted({origin for source in sources for origin in source.origins}),
        inputs=sorted({place for source in sources for place in source.inputs}),
    )
    facts = inherited(own, [past_the_gate(source) for source in sources])
    facts.is_quasi_by_default |= is_quasi_name(column.name)
    if (named := model.options.quasi_identifiers) is not None:
        facts.is_quasi = column.name.lower() in map(str.lower, named)
    else:
        facts.is_quasi |= facts.is_quasi_by_default
    return facts
