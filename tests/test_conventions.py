"""What proves how a file writes dates and numbers, and what leaves a doubt."""

from decimal import Decimal

from tests.projects import MON

ROWS = "select price, due from datapool.fuel order by id"
FIELDS = ["id", "price NUMERIC", "due DATE"]


def test_a_comma_outside_the_number_fields_leaves_a_doubt_until_the_entity_settles_it(project):
    project.entity("fuel", *FIELDS, "tags", "pumps INTEGER", max_invalid_share=1)
    file = project.land(
        "fuel",
        MON,
        "id;price;due;pumps;tags;code\n1;1.459;;1;1,2;25/04/2026\n2;1.459;03/04/2026;1;;\n",
    )
    project.entity("pumps", "price NUMERIC", "pumps INTEGER")
    project.land("pumps", MON, "price;pumps\n1.459;1,2\n")
    project.entity("mixed", "price NUMERIC", "tax NUMERIC", "fee NUMERIC")
    project.land("mixed", MON, "price;tax;fee\n1.459;1,2;1.5\n")
    project.entity("plain", "price NUMERIC", "tags")
    project.land("plain", MON, "price;tags\n1.459;1,2\n1.5;\n")
    output = project.run(status=1).stdout
    for name in ("fuel", "pumps", "mixed"):
        assert f"landing/{name}/{MON}/data.csv: price has values such as 1.234" in output
    assert project.values("select min(price) from datapool.plain") == [Decimal("1.459")]

    project.entity("fuel", *FIELDS, "tags", decimal_mark=".")
    project.run("--select", "fuel")
    assert project.rows(ROWS) == [(Decimal("1.459"), None), (Decimal("1.459"), "2026-04-03")]

    file.unlink()
    project.entity("fuel", *FIELDS, "tags NUMERIC")
    project.run("--select", "fuel")
    assert project.rows(ROWS) == [(1459, None), (1459, "2026-04-03")]


def test_add_takes_no_proof_from_a_column_of_text(project):
    file = project.write("fuel.csv", "price;tags\n1.459;1,2\n1.509;diesel\n")
    assert "Set `decimal_mark" in project.cli("add", file).output
    text = (project.root / "dbt_project/entities/fuel.yml").read_text()
    assert "decimal_mark" not in text
    assert "NUMERIC" in text
