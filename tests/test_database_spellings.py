"""A foreign key is read as its key is spelled, wherever a database takes the two for equal."""

import csv

import pytest

from pii_assets.ingest.databases.connecting import connected
from pii_assets.ingest.databases.tables import TableName
from pii_assets.project.folder import Project
from tests import database_servers

LOOSE = {"sqlite": "text collate nocase", "mariadb": "varchar(10)", "postgres": "citext"}


@pytest.mark.parametrize("kind", LOOSE)
def test_a_foreign_key_is_spelled_as_its_key(kind, project, tmp_path):
    text, file, found = LOOSE[kind], tmp_path / "rows.csv", {}
    with getattr(database_servers, kind)() as server:
        server.execute(
            *["create extension citext"] * (kind == "postgres"),
            f"create table clients (code {text} primary key, parent {text}, "
            "foreign key (parent) references clients (code))",
            f"create table cards (code {text} primary key, "
            "foreign key (code) references clients (code))",
            f"create table bills (id int, card {text}, foreign key (card) references cards (code))",
            "insert into clients values ('ALFKI', null), ('Anatr', 'alfki')",
            "insert into cards values ('Alfki')",
            "insert into bills values (1, 'alfki'), (2, null)",
        )
        project.write(".env", f"PII_ASSETS_CONNECTION_APP={server.url}")
        with connected(Project.at(project.root), "app") as database:
            for name in ("clients", "cards", "bills"):
                database.dump(database.table(TableName(None, name)), file)
                found[name] = sorted(row[1:] for row in csv.reader(file.read_text().splitlines()))
    assert found == {
        "clients": [["ALFKI", ""], ["Anatr", "ALFKI"]],
        "cards": [["ALFKI"]],
        "bills": [["1", "ALFKI"], ["2", ""]],
    }
