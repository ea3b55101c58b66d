"""Call the dbt macros from Python without starting dbt.

Only macros that build SQL or return data work here; those that run queries need dbt.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn
from uuid import uuid4

import jinja2

from pii_assets.bundle import MACRO_FOLDERS
from pii_assets.errors import UsageError

# Plain Jinja does not know dbt's `test` blocks.
_DATA_TEST = re.compile(r"{%-?\s*test\s.*?endtest\s*-?%}", re.DOTALL)


class _Return(Exception):
    """Carries the value of dbt's `return()` out of a macro."""


def _return(value: object) -> NoReturn:
    raise _Return(value)


def _raise_compiler_error(message: str) -> NoReturn:
    raise UsageError(message)


@cache
def _files_by_macro() -> dict[str, Path]:
    return {
        name: path
        for folder in MACRO_FOLDERS.values()
        for path in folder.rglob("*.sql")
        for name in re.findall(r"{%-?\s*macro\s+(\w+)", path.read_text(encoding="utf-8"))
    }


def _macro_source(path: str) -> str:
    return _DATA_TEST.sub("", Path(path).read_text(encoding="utf-8"))


class Macros:
    """The macros as methods, for one SQL dialect: `Macros("duckdb").mask_ssn("ssn")`."""

    def __init__(self, dialect: str, variables: dict[str, Any] | None = None) -> None:
        self._dialect = dialect
        self._modules: dict[Path, object] = {}
        self._jinja = jinja2.Environment(
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            loader=jinja2.FunctionLoader(_macro_source),
            bytecode_cache=jinja2.FileSystemBytecodeCache(),
        )
        self._jinja.globals.update(
            {
                "adapter": SimpleNamespace(dispatch=self._dispatch),
                "build_plan": dict,
                "dbt_shared": self,
                "env_var": lambda _name, default: default,
                "exceptions": SimpleNamespace(raise_compiler_error=_raise_compiler_error),
                "execute": True,
                "invocation_id": str(uuid4()),
                "modules": SimpleNamespace(re=re),
                "on_built_days": lambda: "true",
                "return": _return,
                "run_started_at": datetime.now(UTC),
                "target": SimpleNamespace(type=dialect),
                "var": (variables or {}).get,
            }
        )

    def __getattr__(self, name: str) -> Callable[..., Any]:
        path = _files_by_macro().get(name)
        if path is None:
            raise AttributeError(name)
        if path not in self._modules:
            self._modules[path] = self._jinja.get_template(str(path)).module
        macro = getattr(self._modules[path], name)

        def call(*args: object, **kwargs: object) -> Any:
            try:
                return macro(*args, **kwargs)
            except _Return as returned:
                return returned.args[0]

        # Without arguments a macro always gives the same, which no caller may therefore change.
        constant = cache(call)

        def method(*args: object, **kwargs: object) -> Any:
            return call(*args, **kwargs) if args or kwargs else constant()

        setattr(self, name, method)
        return method

    def _dispatch(self, name: str, _namespace: str) -> Callable[..., Any]:
        own = f"{self._dialect}__{name}"
        return self.__getattr__(own if own in _files_by_macro() else f"default__{name}")


@cache
def macros_for(dialect: str) -> Macros:
    return Macros(dialect)
