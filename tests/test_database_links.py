"""What `add --connection` makes of foreign keys, schemas and comments. One run, on PostgreSQL."""

import pytest
import yaml

from tests import database_servers
from tests.projects import Project

COMMENT = 'Not {{ 1 / 0 }}, "quoted": and\n# on two lines'
SCHEMA = f"""
    create table users (id int primary key, first_name text, last_name text, email text unique);
    create table employees (id int primary key, first_name text, last_name text,
        boss int references employees);
    create table patients (id int primary key, user_id int references users, first_name text,
        last_name text, adviser int references employees, diagnosis text);
    create table diagnoses (code text primary key, weight int);
    create table products (id int primary key, created_by int references users, price int);
    create table orders (id int primary key, user_id int references users, first_name text,
        last_name text, updated_by int references users, deleted_at timestamptz)
        partition by hash (id);
    create table orders_0 partition of orders for values with (modulus 1, remainder 0);
    create table lines (order_id int references orders, product_id int references products);
    create table addresses (id int primary key, street text, phone text);
    create table purchases (id int primary key, user_id int references users,
        address_id int references addresses);
    create schema mail;
    create table mail.orders (id int primary key, recipient text references users (email));
    create table mail.bounces (id int primary key, recipient text references users (email));
    create view cheap as select * from products;
    comment on table users is '{COMMENT}';
    comment on column users.id is '{COMMENT}';
    alter table patients add foreign key (diagnosis) references diagnoses;
    insert into users values (1, 'Ann', 'Kowalski', 'ann@example.com'),
        (2, 'Bob', 'Okafor', 'bob@example.com');
    insert into employees values (1, 'Mei', 'Tanaka', null), (2, 'Omar', 'Haddad', 1);
    insert into diagnoses values ('E11.9', 1), ('F32.1', 2);
    insert into patients values (5, 1, 'Ann', 'Kowalski', 1, 'E11.9'),
        (6, 2, 'Bob', 'Okafor', 1, 'F32.1');
    insert into products values (1, 2, 10);
    insert into orders values (1, 1, 'Ann', 'Kowalski', 2, null), (2, 1, 'Lars', 'Berg', 2, now());
    insert into lines values (1, 1), (2, 1);
    insert into addresses values (1, '12 Oak Street', null), (2, '14 Elm Road', null);
    insert into purchases values (1, 1, 1), (2, 2, 2), (3, 2, 2);
    insert into mail.orders values (1, 'bob@example.com');
"""
CLINIC = """
    create table users (user_id int primary key, email text);
    create table concepts (concept_id int primary key, name text, description text,
        retired_by int references users);
    create table patients (patient_id int primary key, last_name text,
        creator int references users, outcome int references concepts);
    create table visits (visit_id int primary key, patient_id int references patients,
        created_by int references users, orderer int references users);
    insert into users values (1, 'mei@example.com'), (2, 'omar@example.com');
    insert into patients values (1, 'Kowalski', 1, 1), (2, 'Okafor', 1, 1);
    insert into concepts values (1, 'cured', 'Zq wholly well again', null);
    insert into visits values (1, 1, 1, 2), (2, 1, 2, 1), (3, 2, 1, 1)
"""


@pytest.fixture(scope="module")
def project(shared_project):
    with database_servers.postgres() as server:
        server.execute(SCHEMA)
        shared_project.write(".env", f"PII_ASSETS_CONNECTION_APP={server.url}")
        shared_project.cli("add", "--connection", "app", "lines")
        shared_project.added = shared_project.cli("add", "--connection", "app")
        shared_project.run()
    files = (shared_project.root / "dbt_project/entities").glob("*.yml")
    shared_project.entities = {file.stem: yaml.safe_load(file.read_text()) for file in files}
    return shared_project


def test_only_the_keys_that_say_whose_a_row_is_become_links(project):
    assert {
        name: [field for link in keys.get("belongs_to", []) for field in link["fields"]]
        for name, keys in project.entities.items()
    } == {
        "users": [],
        "employees": [],
        "patients": ["user_id"],
        "diagnoses": [],
        "products": [],
        "orders": ["user_id"],
        "lines": ["order_id"],
        "addresses": ["id"],
        "purchases": ["user_id"],
        "mail_orders": ["recipient"],
        "bounces": ["recipient"],
    }


def test_a_masked_key_joins_but_a_diagnosis_does_not(project):
    assert project.values(
        "select u.id from datapool.users u join datapool.mail_orders on recipient_hash = email_hash"
    ) == [2]
    assert "patients.diagnosis is masked unlike diagnoses.code" in project.added.stdout
    assert "E11.9" not in str(project.rows("from datapool.patients"))


def test_a_soft_deleted_row_is_not_current_and_an_empty_table_is_there(project):
    assert project.values("select id from datapool.orders_current") == [1]
    assert project.rows("from datapool.bounces_current") == []


def test_comments_become_descriptions(project):
    users = project.entities["users"]
    assert users["description"] == users["fields"][0]["description"] == COMMENT


def test_erasing_a_user_spares_what_they_only_handled(project):
    receipt = project.cli("erase", "email", "bob@example.com", "--yes").stdout
    assert project.values("select id from datapool.addresses") == [1]
    [unreached] = [line for line in receipt.splitlines() if "no link leads" in line]
    assert "employees" in unreached
    assert "addresses" not in unreached
    tables = ("users", "patients", "mail_orders", "products", "orders", "lines")
    left = project.rows(
        f"select {', '.join(f'(select count(*) from datapool.{t}) as {t}' for t in tables)}"
    )
    assert left == [(1, 1, 0, 1, 2, 2)]


def test_whoever_enters_patients_does_not_own_them(tmp_path):
    project = Project(tmp_path / "clinic")
    with database_servers.sqlite() as server:
        server.execute(*CLINIC.split(";"))
        project.write(".env", f"PII_ASSETS_CONNECTION_APP={server.url}")
        project.cli("add", "--connection", "app")
        project.run()
    patients = yaml.safe_load((project.root / "dbt_project/entities/patients.yml").read_text())
    assert not patients.get("belongs_to")
    count = "select (select count(*) from datapool.patients), count(*) from datapool.visits"
    project.cli("erase", "users.email", "mei@example.com", "--yes")
    assert project.rows(count) == [(2, 3)]
    project.cli("erase", "patients.patient_id", "1", "--yes")
    assert project.rows(count) == [(1, 1)]
