"""Keys whose names have no separator, as `personid`: in `add`, at the gate and in an erasure."""

import re

import yaml

from tests.projects import MON

FILES = {
    "person": "businessentityid,firstname,lastname\n21,Zdenka,Berg\n22,Ola,Lund\n",
    # Most of the customers' people are not in the file of people.
    "customer": "customerid,personid,storeid\n"
    + "".join(f"{n},{n + 20},21\n" for n in range(1, 9)),
    "salesorderheader": "salesorderid,customerid,amountpaid\n71,1,21\n72,2,22\n",
    "salesorderdetail": "salesorderid,salesorderdetailid,orderqty\n71,1,1\n72,2,2\n",
}


def test_add_finds_the_keys_and_links_that_an_erasure_needs(project):
    for name, text in FILES.items():
        project.write(f"in/{name}.csv", text)
    project.cli("add", "in", "--date", MON)
    folder = project.root / "dbt_project/entities"
    drafts = {name: yaml.safe_load((folder / f"{name}.yml").read_text()) for name in FILES}
    keys = ["businessentityid", "customerid", "salesorderid", "salesorderdetailid"]
    assert [draft["primary_key"] for draft in drafts.values()] == [[key] for key in keys]
    assert drafts["customer"]["belongs_to"] == [{"entity": "person", "fields": ["personid"]}]
    project.run()
    receipt = project.cli("erase", "person.businessentityid", "21", "--dry-run").stdout
    assert set(re.findall(r"datapool\.(\w+)\W+1\b", receipt)) == set(FILES)


def test_the_gate_blocks_such_a_key_that_has_no_link(project):
    project.entity("customers", "id", "email", primary_key=["id"])
    project.entity("calls", "customerno")
    project.entity("visits", "userid", "grid")
    project.land("customers", MON, "id,email\n1,a@example.com\n2,b@example.com\n")
    project.land("calls", MON, "customerno\n1\n2\n")
    project.land("visits", MON, "userid,grid\n1,1\n2,2\n")
    output = project.run(status=1).output
    assert set(re.findall(r"(\w+) holds keys of customers", output)) == {"customerno", "userid"}
