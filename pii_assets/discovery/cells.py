"""What is known of a column's values."""

from dataclasses import dataclass, field
from functools import cached_property

from pii_assets.discovery.wrappers import unwrapped, within
from pii_assets.schema.headings import Heading
from pii_assets.schema.paths import Steps

SAMPLE_SIZE = 300
SAMPLE_CHARACTERS = 500
MISSING = ("", "na", "n/a", "null", "none", "nan", "-", "?", "\\n", "[]", "{}")


@dataclass
class Cells:
    """One column of a file: its path, its counts and a sample of its values."""

    path: Steps
    filled: int = 0
    distinct: int = 0
    sample: list[str] = field(default_factory=list, repr=False)
    """Distinct values from all over the file; the same ones each time."""
    matches: dict[str, int] = field(default_factory=dict)
    """How many cells the gate's patterns find, by kind."""
    labels: list[str] = field(default_factory=list, repr=False)
    """What the further header rows say of it, such as a survey's question."""
    contents: list["Cells"] = field(default_factory=list, repr=False)
    """The columns within it, if it holds JSON or base64."""
    row: Steps = ()
    """Where the table's row lies, in a record that has an envelope."""

    @property
    def own_path(self) -> Steps:
        return within(self.row, self.path)

    @cached_property
    def values(self) -> list[str]:
        """The sample, less what only stands for a missing value."""
        return [value for value in self.sample if value.lower() not in MISSING]

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading.of(unwrapped(self.own_path)), *(Heading.of((t,)) for t in self.labels)]

    @cached_property
    def heading(self) -> Heading:
        """Its header, or its label where the header is only `Q7`."""
        return next((h for h in self.headings if not h.is_blind), self.headings[0])

    @property
    def is_own_id(self) -> bool:
        """Whether it is an id that numbers the rows, and not a code for something else."""
        return self.heading.words[-1:] == ["id"] and self.distinct == self.filled > 1
