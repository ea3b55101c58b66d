"""What dbt offers that cannot work here, each with what to do instead."""

from typing import Any

from pii_assets.schema.entity import TAKEN_ENDINGS

_PLAIN = ("candidate", "table", "view", "incremental", "ephemeral", "seed")
"""These say only how rows are stored, which is the same for all: a table with daily partitions."""


def refusal_of(node: Any, layer: str | None) -> str | None:
    """The first rule that a model, seed or snapshot breaks, with the fix."""
    config = node.config
    if node.resource_type == "snapshot":
        return (
            "A snapshot would keep rows outside the gate. Every day of a table is kept already: "
            "read it with history() or as_of(), and delete the snapshot."
        )
    if node.resource_type == "function":
        return "A function's SQL would be hidden from the gate. Make it a macro."
    if config.pre_hook or config.post_hook or config.get("sql_header"):
        return "Hooks and `sql_header` would run outside the gate. Make it one plain select."
    if config.grants:
        return "`grants` is not applied, since access is given by layer. Remove it."
    if config.materialized not in _PLAIN:
        return f"`materialized: {config.materialized}` would go round the gate. Remove it."
    if node.name.endswith(TAKEN_ENDINGS):
        return "Names ending in _pii, _rejects or _current are taken. Rename the file."
    return _of_model(node, layer) if node.resource_type == "model" else None


def _of_model(node: Any, layer: str | None) -> str | None:
    config = node.config
    if node.language != "sql":
        return "Python models would run outside the gate. Write it in SQL."
    if node.sources:
        return (
            f"It reads source({', '.join(map(repr, node.sources[0]))}), which no mask or scan has "
            "seen. Make that table an entity with `pii-assets add`, and read it with ref()."
        )
    if "macro.dbt.is_incremental" in node.depends_on.macros or config.unique_key:
        return (
            "Each day is built on its own, so there are no earlier rows to add to or merge with. "
            "Remove is_incremental() and `unique_key`; history() and as_of() read earlier days."
        )
    if config.contract.enforced:
        return "A `contract` is not enforced here. Remove it, and state its rules as data tests."
    if node.version is not None:
        return "A model has one version here. Remove `versions`, and give each a name of its own."
    if layer and (node.alias != node.name or config.schema not in (None, layer, node.fqn[1])):
        return (
            "A model's file gives its name, and its folder its layer. Remove `alias` and `schema`."
        )
    return None


def refusal_of_run_hooks(manifest: Any) -> str | None:
    """dbt runs these around every command but `compile`."""
    for node in manifest.nodes.values():
        if node.resource_type == "operation":
            return (
                f"The dbt_project.yml of {node.package_name} has `on-run-start` or `on-run-end`, "
                "which would run outside the gate. Remove it, and run its SQL from a Dagster asset."
            )
    return None
