"""Only a field's kin say how it writes dates and numbers."""

from decimal import Decimal

from tests.projects import MON

ROWS = "select price, due from datapool.fuel order by id"


def test_proof_comes_from_the_fields_of_that_type_as_the_entity_now_has_them(project):
    fields = ["id", "price NUMERIC", "due DATE", "pumps INTEGER"]
    project.entity("fuel", *fields, "tags", max_invalid_share=1)
    file = project.land(
        "fuel",
        MON,
        "id;price;due;pumps;tags;code\n"
        "1;1.459;;1;1,2;25/04/2026\n"
        "2;1.459;03/04/2026;1;;\n"
        "3;1.459;;1,2;;\n",
    )
    project.run()
    assert project.rows(ROWS) == [(Decimal("1.459"), None)]
    due, pumps = project.values("select reason from datapool_pii.fuel_rejects order by 1")
    assert "`date_order: DMY`" in due
    assert "not a valid INTEGER" in pumps

    file.unlink()
    project.entity("fuel", *fields, "tags NUMERIC", "code DATE", max_invalid_share=1)
    project.run()
    assert project.rows(ROWS) == [(1459, None), (1459, "2026-04-03")]


def test_add_takes_no_proof_from_a_column_of_text(project):
    file = project.write("fuel.csv", "price;tags\n1.459;1,2\n1.509;diesel\n")
    project.cli("add", file)
    text = (project.root / "dbt_project/entities/fuel.yml").read_text()
    assert "decimal_mark" not in text
    assert "NUMERIC" in text
