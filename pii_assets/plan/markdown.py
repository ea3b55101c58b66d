"""A plan as Markdown that also reads well in a terminal: headings and short lists, no tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pii_assets.phrases import counted, printable, span_of
from pii_assets.plan.changes import Change, Plan, code, longest_backticks
from pii_assets.planning.reasons import Due


def as_markdown(plan: Plan) -> str:
    other = code(plan.against) if plan.against else "what is published"
    parts = [f"## Plan against {other}, for {plan.environment}", _verdict(plan)]
    sections = {
        "More readable": _listed(plan.exposes),
        "Refused": _listed(plan.refused),
        "Not checked": _listed(plan.unchecked),
        "Other changes": _listed(plan.other),
        "Due": _due(plan.due or []),
    }
    for heading, lines in sections.items():
        if text := "\n".join(lines):
            parts += [f"### {heading}", text]
    return "\n\n".join(parts)


def _verdict(plan: Plan) -> str:
    found = [
        f"{counted(len(changes), noun)} {what}."
        for changes, noun, what in (
            (plan.exposes, "change", "would expose more"),
            (plan.refused, "refusal", "would stop a table"),
        )
        if changes
    ]
    if found:
        return f"**{' '.join(found)}**"
    scope = "In what could be checked, nothing" if plan.unchecked else "Nothing"
    due = " No day is due." if plan.due == [] else ""
    return f"{scope} becomes more readable, and no model would be refused.{due}"


def _listed(changes: Sequence[Change]) -> Iterator[str]:
    """By table. Columns of which the same is said share a line."""
    subjects: dict[str, dict[tuple[object, ...], list[Change]]] = defaultdict(dict)
    for change in changes:
        said = (change.message, change.detail, not change.column, *change.reaches)
        subjects[change.subject].setdefault(said, []).append(change)
    for subject, lines in subjects.items():
        yield f"- {code(subject)}"
        for alike in lines.values():
            columns, first = code(*(c.column for c in alike if c.column)), alike[0]
            yield f"  - {columns}{': ' if columns else ''}{first.message}"
            if first.detail:
                fence = "`" * max(3, longest_backticks(first.detail) + 1)
                block = (fence, *map(printable, first.detail.splitlines()), fence)
                yield from (f"    {line}" for line in block)
            if first.reaches:
                yield f"    - reaches {code(*first.reaches)}"


def _due(due: Sequence[Due]) -> Iterator[str]:
    for each in due:
        cause = f"{code(each.input)} " if each.input else ""
        yield f"- {code(each.table)}, {span_of(each.days)}: {cause}{each.reason}"
