"""The project's dbt tests, as dbt parsed them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, Self

from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.facts import Reach
from pii_assets.modelling.field_tests import entity_file_of
from pii_assets.modelling.generate import GENERATED
from pii_assets.modelling.handwritten import HandWritten, file_of_node, inputs_of
from pii_assets.warehouse.tables import TableId

_RELATIONSHIPS = ("relationships", "relationships_where")
_COMPARING = ("unique", "unique_combination_of_columns", *_RELATIONSHIPS)
"""The tests that ask whether two values are the same."""


class DbtTest(HandWritten):
    """A data test or a unit test. Its `name` is dbt's unique id, since titles may repeat."""

    layer: None = None
    description: str = ""
    column_descriptions: dict[str, str] = {}
    title: str
    is_unit: bool = False
    has_sql_fixture: bool = False
    subject: str | None = None
    """The model, step or seed that it is written on. A singular test has none."""
    parent: str | None = None
    """What a `relationships` test looks values up in."""
    compared: dict[str, list[str]] = {}
    """The columns of each input whose values it compares with each other."""
    blocks: bool = True
    error_if: str = "!= 0"
    warn_if: str = "!= 0"
    fail_calc: str = "count(*)"
    limit: int | None = None

    @property
    def counts_rows(self) -> bool:
        return self.fail_calc == "count(*)"

    @classmethod
    def of_data_test(cls, node: Any, context: str) -> Self:
        config, generic = node.config, getattr(node, "test_metadata", None)
        kind, arguments = (generic.name, generic.kwargs) if generic else ("", {})
        owner, _, subject = (getattr(node, "file_key_name", None) or "").partition(".")
        inputs, file = inputs_of(node), file_of_node(node)
        parent = None
        if kind in _RELATIONSHIPS:
            parent = next((name for name in inputs if name != subject), subject)
        compared: dict[str, list[str]] = {}
        if kind in _COMPARING:
            own = arguments.get("combination_of_columns") or [arguments.get("column_name")]
            compared = {subject: list(map(str, own))}
        if parent:
            compared.setdefault(parent, []).append(str(arguments.get("field")))
        rules = {key: config.get(key) for key in ("error_if", "warn_if", "fail_calc", "limit")}
        settings = [rules, config.severity, config.where]
        source = "It reads a source(). Read the entity with ref(), or put the test on its field."
        return cls(
            name=node.unique_id,
            title=node.name,
            file=entity_file_of(file) if file.split("/")[-2] == GENERATED else file,
            checksum=fingerprint(node.raw_code, arguments, settings, context),
            description=node.description,
            inputs=inputs,
            refusal=source if node.sources else None,
            subject=subject if owner in ("models", "seeds") else None,
            parent=parent,
            compared=compared,
            blocks=config.severity.lower() == "error",
            **rules,
        )

    @classmethod
    def of_unit_test(cls, node: Any) -> Self:
        fixtures = [*node.given, node.expect]
        return cls(
            name=node.unique_id,
            title=node.name,
            file=file_of_node(node),
            checksum=fingerprint(fixtures, node.overrides),
            inputs={},
            is_unit=True,
            has_sql_fixture=any(fixture.format == "sql" for fixture in fixtures),
            subject=node.model,
        )

    @classmethod
    def unreadable(cls, title: str, file: str, names: Collection[str]) -> Self:
        """Stands in for tests that dbt cannot parse, so that what they test is not let through."""
        return cls(
            name=file,
            title=title,
            file=file,
            checksum="",
            inputs=dict.fromkeys(names, "ref"),
            refusal="dbt cannot parse it, or another file of the project. Mend that.",
        )


class TableTest(NamedTuple):
    """A test as the check of one table."""

    name: str
    test: DbtTest
    reads: dict[TableId, Reach]
    current: list[TableId]
    """Those that it reads as they are current, where a model would read the day's rows."""


def dbt_tests_in(
    manifest: Any, context: str, singular: Mapping[str, bytes], broken: Collection[str]
) -> Iterator[DbtTest]:
    """`singular` has the files of singular tests, and `broken` what dbt could not parse."""
    nodes = list(manifest.nodes.values())
    disabled = [node for versions in manifest.disabled.values() for node in versions]
    models = {node.name for node in nodes if node.resource_type != "test"}
    switched_off = {node.name for node in disabled} - models
    for node in nodes:
        # dbt switches off a test with a mistyped ref() too, which must not pass in silence.
        if node.resource_type == "test" and switched_off.isdisjoint(inputs_of(node)):
            yield DbtTest.of_data_test(node, context)
    yield from map(DbtTest.of_unit_test, manifest.unit_tests.values())
    parsed = {node.original_file_path for node in (*nodes, *disabled)}
    for file in sorted(singular.keys() - parsed):
        words = singular[file].replace(b'"', b"'").decode(errors="replace").split("'")
        if names := sorted({*models, *broken}.intersection(words)):
            title = file.rpartition("/")[2].removesuffix(".sql")
            yield DbtTest.unreadable(title, f"dbt_project/{file}", names)
