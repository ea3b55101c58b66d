"""Count the cells in which the gate's patterns find each kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from pii_assets.macros import macros_for

# The scan is quick on clean cells, but takes some thirty steps for a cell with a match, and a raw
# file has whole columns of those. A cell that is nothing but one of these needs one search.
# A test holds that the scan says the same of it.
USUAL_SPELLINGS = {
    "EMAIL": r"\w[\w.+-]*@(?:[A-Za-z][A-Za-z0-9-]*\.)+[A-Za-z]{2,}",
    "PHONE": r"(?:\+1[ -])?(?:\(\d{3}\) |\d{3}-)\d{3}-\d{4}|\+1 ?[2-9]\d\d ?\d{3} ?\d{4}"
    r"|\+[2-9]\d(?: ?\d){8,10}\d",
    "SSN": r"[1-9]\d\d-\d\d-\d{4}",
}


def pattern_matches(
    db: DuckDBPyConnection, values: str, kinds: Sequence[str | None]
) -> list[dict[str, int]]:
    """For each column, by kind. `values` has the `place`, `cell` and `copies` of each value.

    `kinds` is what the columns' names say, which can tell what bare digits are.
    """
    db.execute(f"create or replace table sifted as {_sifted(values, kinds)}")
    usual = "select place, kind, sum(copies) from sifted where kind is not null group by all"
    counts = db.execute(usual).fetchall()
    if db.execute("from sifted where kind is null limit 1").fetchall():
        suspects = "(select place as of_column, text from sifted, range(copies) where kind is null)"
        column = {"name": "text", "type": "VARCHAR"}
        scan = macros_for("duckdb").pii_scan(suspects, [column], "of_column")
        counts += db.execute(f"select scan_group, kind, cells from ({scan})").fetchall()
    matches = [Counter[str]() for _ in kinds]
    for place, kind, cells in sorted(counts):
        matches[place][kind] += cells
    return [dict(by_kind) for by_kind in matches]


def _sifted(values: str, kinds: Sequence[str | None]) -> str:
    """A query for the `kind` of each value with a usual spelling, or else a suspect's `text`."""
    macros = macros_for("duckdb")
    literal = macros.sql_literal
    usual = " ".join(
        f"when regexp_full_match(cell, {literal(spelling)}) then '{kind}'"
        for kind, spelling in USUAL_SPELLINGS.items()
    )
    excuses = (f"(?i:{pattern})" for pattern, _ in macros.pii_excuses()["email"])
    needs_the_scan = " or ".join(
        f"regexp_matches(cell, {literal(sign)})"
        for sign in (*excuses, macros.pii_spellings()["base64"])
    )
    is_suspect = f"regexp_matches(text, {literal(macros.pii_patterns()['suspect'])})"
    return f"""
        select place, copies, kind, if(kind is null, text, null) as text
        from (
            select place, copies, {_scanned_text(kinds)} as text,
                case when usual is null then null when {needs_the_scan} then null else usual
                end as kind
            from (select *, case {usual} end as usual from {values})
        )
        where if(kind is null, {is_suspect}, true)
    """


def _scanned_text(kinds: Sequence[str | None]) -> str:
    """SQL for a `cell` as the scan reads it in a column of its kind."""
    places: dict[str | None, list[int]] = defaultdict(list)
    for place, kind in enumerate(kinds):
        places[kind].append(place)
    text = macros_for("duckdb").pii_cell_text
    cases = (
        f"when place in {own} then {text({'name': 'cell', 'type': 'VARCHAR', 'kind': kind})}"
        for kind, own in places.items()
    )
    return f"case {' '.join(cases)} end"
