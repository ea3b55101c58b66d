"""Imports point one way: that of the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "pii_assets"


def documented_order():
    section = (ROOT / "docs/architecture.md").read_text().split("## The code")[1].split("\n## ")[0]
    return re.findall(r"`(\w+)`", "".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE)))


def imports():
    """Pairs of a file of the package and a dotted name, also from inside functions."""
    for path in PACKAGE.rglob("*.py"):
        file = path.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom) and not str(file).startswith("__"):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file, prefix + alias.name) for alias in node.names)


def test_each_part_imports_only_what_stands_before_it():
    order = documented_order()
    needs = {"dagster": "orchestration", "dagster_dbt": "orchestration"}
    for file, name in imports():
        part = file.parts[0].removesuffix(".py")
        package, *inner = name.split(".")
        needed = inner[0] if package == "pii_assets" and inner else needs.get(package, part)
        assert part in order, f"Add {part} to the table."
        assert needed not in order[order.index(part) + 1 :], f"{part} imports {name}"


def test_one_file_imports_what_is_private_to_dagster():
    files = {str(file) for file, name in imports() if name.startswith("dagster") and "._" in name}
    assert files == {"orchestration/private_api.py"}
