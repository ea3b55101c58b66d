"""`access`, for the command line and the Dagster job alike."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.ledger.uses import Use
from pii_assets.lifecycle.access.answer import answer, check_place, write_private
from pii_assets.lifecycle.access.rows import OwnRows
from pii_assets.lifecycle.erasure.command import search
from pii_assets.lifecycle.erasure.limits import not_searched
from pii_assets.lifecycle.erasure.places import generated_places
from pii_assets.lifecycle.erasure.requests import Erasure
from pii_assets.lifecycle.erasure.survey import Survey
from pii_assets.modelling.graph import Graph
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.project.key import find_key
from pii_assets.subjects.erased_list import SharedKeyChoice
from pii_assets.subjects.identifiers import fields_named
from pii_assets.subjects.likeness import look_different
from pii_assets.subjects.other_people import is_asked_for, names_a_bystander
from pii_assets.subjects.own_part import WITHHELD
from pii_assets.subjects.tokens import field_behind, is_token, values_behind
from pii_assets.warehouse.tables import LAKE, TableId

WRITTEN = "The answer is written. Read it before you send it: free text may name other people."
NOBODY = "NOBODY WAS FOUND, so the answer is empty. Check the spelling and the field."


@dataclass(frozen=True)
class Summary:
    """What an answer holds, with no value."""

    rows: dict[TableId, int]
    notes: list[str]


def checked_request(
    graph: Graph,
    field: str,
    lines: Collection[str],
    shared_key: SharedKeyChoice | None,
    reference: str,
) -> Erasure:
    """Check an access request, and return it as the search that `erase` would make."""
    links = graph.links
    asked = Erasure.checked(links, field_behind(links, field), lines, False, shared_key, reference)
    if len(asked.values) > 1:
        raise UsageError("An answer is for one person. Give one value.")
    for name, own in fields_named(links.entities, asked.field_name).items():
        if names_a_bystander(links, links.entities[name], own):
            raise UsageError(
                f"{name}.{own} names somebody else than the person whom its record is about. "
                "Search by a field of the person's own record."
            )
    return asked


def access(planner: Planner, asked: Erasure, out: Path) -> Summary:
    """Write all that is held about one person to `out`, after recording the use in the ledger."""
    graph, ledger = planner.graph, planner.ledger
    check_place(graph.project, out)
    [value] = asked.values
    survey, _ = search(planner, replace(asked, values=_traced(planner, asked) or [value]))
    _check_is_one_person(survey, asked)
    rows = OwnRows(ledger, graph.links, survey.found, survey.in_models + survey.held_in_models())
    tables = [*rows.of_entities.values(), rows.of_models]
    counts = {table: len(own) for of_one in tables for table, own in of_one.items()}
    use = Use(
        command="access",
        reference=asked.reference,
        field=asked.field_name,
        by_token=is_token(value),
        rows=sum(counts.values()),
    )
    document = answer(graph, ledger, rows, use)
    withheld = json.dumps(document, default=str).count(WITHHELD)
    notes = list(_notes(planner, survey, asked, withheld))
    ledger.uses.record(use)
    write_private(out, document)
    return Summary(counts, notes)


def _traced(planner: Planner, asked: Erasure) -> list[str]:
    """The raw value behind a token, if it is stored. Otherwise the token itself is searched for."""
    [value], ledger = asked.values, planner.ledger
    if not (is_token(value) and (key := find_key(planner.graph.project))):
        return []
    places, links = partial(generated_places, ledger), planner.graph.links
    return sorted(values_behind(ledger.warehouse, links, key, asked.field_name, value, places))[:1]


def _check_is_one_person(survey: Survey, asked: Erasure) -> None:
    """Refuse if several people share the value, since an answer goes to one of them."""
    trail = survey.trail
    profiles = [
        frozenset(sign for sign in trail.profile(place.entity, hit) if sign[0] == "NAME")
        for place, hits in survey.found
        for hit in hits
        if not (place.hashed or place.entity.primary_key or hit.is_element)
        and is_asked_for(hit.marks)
    ]
    if asked.shared_key != "all" and (trail.people > 1 or look_different(profiles)):
        raise UsageError(
            f"Several people have that {asked.field_name}. Nothing was written. Search by a field "
            "that is one person's alone. If they are all one person, add `--shared-key all`."
        )


def _notes(planner: Planner, survey: Survey, asked: Erasure, withheld: int) -> Iterator[str]:
    if withheld:
        yield f"Withheld: {counted(withheld, 'value')} that may be about somebody else."
    for table, edits in survey.edits.items():
        if table.layer == LAKE and (unread := sum(edits.mentions.values())):
            yield (
                f"Left out: {counted(unread, 'unreadable record')} in {table} that may hold the "
                "person, and others too. Look with `pii-assets query --pii`."
            )
    yield from not_searched(planner, survey.trail.found, [asked.field_name], "access")
