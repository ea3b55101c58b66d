"""Say why a database failed. A driver's own words may hold the URL's parts, or a row's values."""

from pii_assets.errors import PiiAssetsError

_LOGIN = "The server refused the login. Check the user and password in {variable}."
_NO_DATABASE = "The database does not exist, or is closed to this user. Check {variable}."
_NO_SERVER = "The server cannot be reached. Check that it runs, and its address in {variable}."
_LOST = "The connection was lost, so nothing that it gave was loaded. Run again."
_BUSY = "The database was locked or too slow. Run again, or read from a replica."
_DENIED = "The user may not read all of it. Grant SELECT on it, or name a view."
_TLS = "No secure connection could be made. Check the TLS options in {variable}."
NO_TABLE = "There is no such table. Check its name, in which capitals count."

# The start of an SQLSTATE, or an error of MySQL or SQLite.
_BY_CODE = {
    _LOGIN: ("28", "mysql 1045", "mysql 1698", "mysql 1130"),
    _NO_DATABASE: ("3D", "mysql 1044", "mysql 1049", "SQLITE_CANTOPEN", "SQLITE_NOTADB"),
    _NO_SERVER: ("mysql 2002", "mysql 2003"),
    _LOST: ("08", "57P", "mysql 2006", "mysql 2013", "mysql 1927", "mysql 1053"),
    _BUSY: ("55P03", "57014", "40001", "mysql 1205", "mysql 1317", "mysql 1969", "SQLITE_BUSY"),
    _DENIED: ("42501", "mysql 1142", "mysql 1143"),
    _TLS: ("mysql 2026", "mysql 3159"),
    NO_TABLE: ("42P01", "3F000", "mysql 1146"),
}
# PostgreSQL's client has no codes for what happens outside a statement.
_BY_WORDS = {
    _LOGIN: ("password", "authentication", "pg_hba.conf", 'role "'),
    _NO_DATABASE: ('database "',),
    _LOST: ("closed", "connection is lost", "consuming input", "ssl syscall"),
    _TLS: ("ssl", "certificate"),
    _NO_SERVER: ("connection refused", "timeout", "resolve", "no such file", "unreachable"),
}


class DatabaseError(PiiAssetsError):
    """A source database failed. The message is our own, so it has no secret or value."""


class ConnectionLost(DatabaseError):
    """No other table can be read in this transaction."""


def explain(error: BaseException, variable: str, start: str = "") -> DatabaseError:
    error = getattr(error, "orig", None) or error
    code, words = _code_of(error), str(error).lower()
    causes = (
        (cause for cause, codes in _BY_CODE.items() if code.startswith(codes))
        if code
        else (cause for cause, signs in _BY_WORDS.items() if any(s in words for s in signs))
    )
    other = (
        f"The driver raised {type(error).__name__} {code}".strip()
        + ", whose text is not shown since it may hold a secret or a personal value. "
        "Check {variable} and the server's log."
    )
    cause = next(causes, other)
    kind = ConnectionLost if cause == _LOST else DatabaseError
    return kind(start + cause.replace("{variable}", variable))


def _code_of(error: BaseException) -> str:
    if error.args and isinstance(error.args[0], int):
        return f"mysql {error.args[0]}" if "mysql" in type(error).__module__ else ""
    return getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None) or ""
