"""Give an entity a new name in the project's own files and in `landing/`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import jinja2
import yaml

from pii_assets.atomic import write_atomically
from pii_assets.errors import UsageError
from pii_assets.ingest.landing import own_files
from pii_assets.modelling.generate import GENERATED
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.file_edits import with_keys
from pii_assets.schema.files import validated
from pii_assets.storage import landing_of
from pii_assets.subjects.links import Links
from pii_assets.subjects.shifts import shift_route

_READS_A_TABLE = ("ref", "as_of", "history")
Span = tuple[int, int]


def check_renaming(project: Project, old: str, new: str) -> None:
    """Refuse a new name that cannot be used, or that would cost a landed file."""
    any_fields = [{"name": "any", "field_type": "STRING"}]
    validated(EntitySchema, {"entity_name": new, "fields": any_fields}, "NEW")
    own, other = project.file_of(old), project.file_of(new)
    models = (project.dbt / "models").rglob(f"{new}.sql")
    if (own and other) or any(model.parent.name != GENERATED for model in models):
        raise UsageError(f"An entity or a model is named {new} already. Choose another name.")
    if own and own.parent.name == GENERATED:
        raise UsageError(
            f"{old} is described in Python. Rename it there, load the definitions, and repeat this."
        )
    landing = landing_of(project)
    taken = {file.name: file for file in landing.files(new)}
    for file in own_files(project, old):
        if file.name in taken and taken[file.name].checksum != file.checksum:
            day = file.name.partition("/")[0]
            raise UsageError(
                f"{landing.shown}/{old}/{day}/ and {landing.shown}/{new}/{day}/ have different "
                "files of one name. Rename one of the files."
            )


def rename_in_project(project: Project, old: str, new: str) -> list[Path]:
    """Rename the entity in its file, in models and tests, and in `landing/`.

    Returns the project's files that changed. Each step is safe to repeat.
    """
    changed = [path for path in project.entity_files if _edit(path, _in_entity, old, new)]
    for folder in ("models", "macros", "tests", "analyses", "seeds"):
        for path in sorted((project.dbt / folder).rglob("*.*")):
            find = {".sql": _in_model, ".yml": _in_yaml, ".yaml": _in_yaml}.get(path.suffix)
            is_own = GENERATED not in path.relative_to(project.dbt).parts
            changed += [path] if find and is_own and _edit(path, find, old, new) else []
    if file := project.file_of(old):
        changed = [path for path in changed if path != file] + [file.rename(file.with_stem(new))]
    landing = landing_of(project)
    for landed in own_files(project, old):
        landing.move(f"{old}/{landed.name}", f"{new}/{landed.name}")
    return changed


def keep_offsets(project: Project, links: Links, old: str, new: str) -> list[Path]:
    """Keep the SHIFT offsets, by writing the old name as `shift_name`. Returns changed files."""
    routes = filter(None, (shift_route(links, name) for name in links.entities))
    file = project.file_of(new)
    if not file or links.entities[new].shift_name or all(r.people != new for r in routes):
        return []
    if file.parent.name == GENERATED:
        raise UsageError(
            f"{new} is described in Python, and its people's SHIFT offsets follow from its name. "
            f'Give it `shift_name="{old}"` there, load the definitions, and repeat this.'
        )
    _replace(file, with_keys(file.read_bytes().decode(), {"shift_name": old}))
    return [file]


def _replace(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="surrogateescape"))


def _edit(path: Path, find: Callable[[str, str], Iterable[Span]], old: str, new: str) -> bool:
    before = text = path.read_bytes().decode(errors="surrogateescape")
    for start, end in sorted(find(text, old), reverse=True):
        text = text[:start] + text[start:end].replace(old, new, 1) + text[end:]
    if text != before:
        _replace(path, text)
    return text != before


def _in_entity(text: str, name: str) -> Iterator[Span]:
    """Where `entity_name` or a link's `entity` is this name, or a test reads it."""
    yield from _in_yaml(text, name)
    try:
        keys = _values(yaml.compose(text, yaml.BaseLoader))
    except yaml.YAMLError:  # reading the entity says what is wrong with it
        return
    links = (
        keys["belongs_to"].value if isinstance(keys.get("belongs_to"), yaml.SequenceNode) else []
    )
    for node in (keys.get("entity_name"), *(_values(link).get("entity") for link in links)):
        if node and node.value == name:
            yield node.start_mark.index, node.end_mark.index


def _in_yaml(text: str, name: str) -> Iterator[Span]:
    """Where a value reads the table, as `to: ref('orders')` does."""
    with suppress(yaml.YAMLError):  # the next run names the file
        for token in yaml.scan(text, yaml.BaseLoader):
            if not isinstance(token, yaml.ScalarToken) or name not in token.value:
                continue
            code = token.value if "{{" in token.value else f"{{{{ {token.value} }}}}"
            for start, _ in _in_model(code, name):
                # Quotes and folds move the name, so it is found by counting.
                end = token.start_mark.index if token.start_mark else 0
                for _ in range(code.count(name, 0, start) + 1):
                    end = text.index(name, end) + len(name)
                yield end - len(name), end


def _values(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {str(key.value): value for key, value in pairs}


def _in_model(text: str, name: str) -> Iterator[Span]:
    """Where `ref`, `as_of` or `history` is given this name."""
    place, before = 0, ["", ""]
    try:
        for _, kind, value in jinja2.Environment().lex(text):
            for line in value.splitlines():  # the lexer has changed the line ends
                place = text.index(line, place) + len(line)
            is_read = kind == "string" and before[-2] in _READS_A_TABLE and before[-1] == "("
            if is_read and value[1:-1] in (name, f"{name}_pii"):
                yield place - len(value), place
            before += [] if kind == "whitespace" else [value]
    except jinja2.TemplateSyntaxError:  # the next run names the model
        return
