"""Say which file dbt could not parse."""

from traceback import walk_tb


def naming_the_file(cause: str, error: BaseException | None) -> str:
    """For a wrong `config` or encoding dbt names none, but its traceback holds the one in hand."""
    files = [
        file
        for frame, _ in walk_tb(error.__traceback__ if error else None)
        for name in ("node", "path")
        if (file := getattr(frame.f_locals.get(name), "original_file_path", None))
    ]
    return f"In {files[-1]}: {cause}" if files and files[-1] not in cause else cause
