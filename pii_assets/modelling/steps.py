"""What a model reads, seen through its steps."""

from collections.abc import Mapping
from typing import NamedTuple

from pii_assets.errors import PiiAssetsError
from pii_assets.modelling.facts import Reach
from pii_assets.modelling.handwritten import MACROS, HandWritten, Inputs
from pii_assets.warehouse.tables import TableId


class Reading(NamedTuple):
    tables: dict[TableId, Reach]
    steps: list[HandWritten]
    """The steps and seeds on the way, each after those that it reads."""
    inputs: Inputs
    """The same tables, by their names in dbt."""


def through_steps(
    inputs: Inputs, steps: Mapping[str, HandWritten]
) -> tuple[Inputs, list[HandWritten]]:
    """The inputs that are no steps, and the steps that lead to them."""
    tables: Inputs = {}
    passed: dict[str, HandWritten] = {}

    def follow(inputs: Inputs) -> None:
        for name, macro in inputs.items():
            if name not in steps:
                tables[name] = max(macro, tables.get(name, macro), key=MACROS.index)
            elif macro != "ref":
                raise PiiAssetsError(
                    f"{macro}('{name}') needs stored days, which a step or a seed does not have. "
                    f"Use ref('{name}'); a step can call {macro}() itself."
                )
            elif name not in passed:
                follow(steps[name].inputs)
                passed[name] = steps[name]

    follow(inputs)
    return tables, list(passed.values())
