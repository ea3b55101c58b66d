"""dbt packages, with a local one."""

from tests.projects import MON

DOUBLED = "{% macro scaled(column) %}{{ column }} * FACTOR{% endmacro %}"


def test_a_package_is_installed_with_dbt_deps_and_its_upgrade_makes_days_due(project):
    project.write("sums/dbt_project.yml", "name: sums")
    project.write("sums/macros/scaled.sql", DOUBLED.replace("FACTOR", "2"))
    project.write("dbt_project/packages.yml", "packages: [local: ../sums]")
    project.entity("sales", "amount INTEGER")
    project.model(
        "datamarts/takings",
        "select sum({{ sums.scaled('amount') }}) as paid, AUDIT from {{ ref('sales') }}",
    )
    project.land("sales", MON, "amount\n3\n4\n")

    assert "dbt deps" in project.run(status=1).output
    assert project.values("select count(*) from datapool.sales") == [2]

    deps = project.start("dbt", "deps", "--project-dir", "dbt_project")
    output, _ = deps.communicate(timeout=300)
    assert deps.returncode == 0, output
    project.run()
    assert project.values("select paid from datamarts.takings") == [14]
    assert "Building" not in project.run().output

    project.write("sums/macros/scaled.sql", DOUBLED.replace("FACTOR", "3"))
    project.run()
    assert project.values("select paid from datamarts.takings") == [21]

    # Beside a model that cannot be parsed, a package behind a relative link is still found.
    link = project.root / "dbt_project/dbt_packages/sums"
    link.unlink()
    link.symlink_to("../../sums")
    project.model("datamarts/unparsed", "select {{")
    project.write("sums/macros/scaled.sql", DOUBLED.replace("FACTOR", "4"))
    project.run(status=1)
    assert project.values("select paid from datamarts.takings") == [28]
    (project.root / "dbt_project/models/datamarts/unparsed.sql").unlink()

    broken = project.write("sums/macros/scaled.sql", "{% macro scaled( %}")
    project.land("sales", MON, "amount\n5\n", "late.csv")
    assert "cannot be parsed" in project.run(status=1).output
    assert project.values("select count(*) from datapool.sales") == [3]
    assert broken.exists()
