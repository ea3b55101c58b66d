"""Name and value pairs, where one column's values are the headers of another's."""

from collections.abc import Sequence

from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share_like
from pii_assets.discovery.plain_values import are_measures
from pii_assets.discovery.telling_words import kinds_told_by
from pii_assets.discovery.verdicts import Verdict, mixed
from pii_assets.schema.headings import FIGURES, ROLES, Heading, vocabulary
from pii_assets.schema.paths import ELEMENT, array_of
from pii_assets.words.name_scores import mean_name_score

_LABELS = vocabulary("""
    name key label field attribute property question title type system url code id ref
""")
_VALUES = vocabulary("value val answer response wert valeur valor")
_TYPED_VALUES = vocabulary("text string number date choice content")


def judge_pairs(columns: Sequence[Cells]) -> dict[int, Verdict]:
    """Verdicts by place, for columns of values whose names imply PII, and for those names."""
    holders = {place: cells for place, cells in enumerate(columns) if _holds_values(cells)}
    verdicts: dict[int, Verdict] = {}
    for place, labels in enumerate(columns):
        if place in holders or _LABELS.isdisjoint(_own(labels).words[-1:]):
            continue
        partners = [other for other, cells in holders.items() if _are_a_pair(labels, cells)]
        if not partners or labels.matches or labels.heading.kind or labels.heading.is_about(ROLES):
            continue
        kinds = sorted({kind for label in labels.values for kind in _kinds_of(label)})
        if kinds:
            evidence = f"values of pairs whose names say {', '.join(kinds)}"
            verdicts |= {p: mixed(evidence) for p in partners if _may_hold(kinds, holders[p])}
        if _are_labels(labels, are_telling=bool(kinds)):
            is_misnamed = bool(labels.heading.kind_among_people)
            verdicts[place] = Verdict(None, "the names of pairs", belies_its_name=is_misnamed)
    return verdicts


def _holds_values(cells: Cells) -> bool:
    """Whether it is a pair's value, as `value` and `answers[].text` are, but not `amount.value`."""
    path = cells.heading.path
    steps = [Heading.of((step,)) for step in path[len(array_of(path)) :] or [cells.heading.own]]
    if any(step.says(FIGURES) for step in steps):
        return False
    is_typed = steps[0].own in (_TYPED_VALUES if ELEMENT in path else ("old", "new"))
    return is_typed or any(step.says(_VALUES) and not step.is_id for step in steps)


def _own(cells: Cells) -> Heading:
    return Heading.of((cells.heading.own,))


def _are_a_pair(labels: Cells, values: Cells) -> bool:
    """Whether two columns lie in one element or record, and the name's header fits the value's."""
    array = array_of(labels.path)
    if array:
        return values.path[: len(array)] == array
    subject = set(_own(labels).words) - _LABELS
    is_named = _own(labels).words[-1:] not in (["id"], ["ref"], ["url"])
    is_beside = labels.path[:-1] == values.path[:-1]
    return is_named and is_beside and subject <= {*_own(values).words, "meta", "custom", "text"}


def _may_hold(kinds: Sequence[str], cells: Cells) -> bool:
    """Whether the values could be of these kinds. A `value` of 12.50 is no email or phone."""
    return not (set(kinds) <= {"EMAIL", "PHONE", "NAME", "IP"} and are_measures(cells.values))


def _kinds_of(label: str) -> list[str]:
    heading = Heading.of((label.rpartition("/")[2],))
    kind = heading.kind or heading.kind_among_people
    return [kind] if kind else [*kinds_told_by(heading.own)][:1]


def _are_labels(cells: Cells, are_telling: bool) -> bool:
    """Whether a column's values are labels. In a ranking, the `name` beside `value` is a person."""
    if mean_name_score(cells.values) >= 0.35:
        return False
    is_code = share_like(r"(?-i:[a-z_][\w:.-]*)", cells.values) == 1
    repeats = 2 * cells.distinct <= cells.filled
    return are_telling + is_code + repeats >= 2
