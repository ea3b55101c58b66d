"""Read a backslash before a quote or another backslash as an escape, and keep any other.

DuckDB's own `escape` drops every backslash in a quoted cell. So the two escapes pass through it
as stand-ins, taken from the code points that Unicode reserves for a program's own use.
"""

from pii_assets.reading.target import literal

_BACKSLASH, _QUOTE = "\ufdd0", "\ufdd1"


def hidden(text: str) -> str:
    """Replace the escapes in some whole lines by private characters."""
    return text.replace("\\\\", _BACKSLASH).replace('\\"', _QUOTE)


def resolved(cell: str) -> str:
    return cell.replace(_BACKSLASH, "\\").replace(_QUOTE, '"')


def restored_sql(text: str) -> str:
    """SQL that puts the escapes back: as the file had them, and as JSON writes them too."""
    backslash, quote = literal("\\\\"), literal('\\"')
    return f"replace(replace({text}, '{_BACKSLASH}', {backslash}), '{_QUOTE}', {quote})"
