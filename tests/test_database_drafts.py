"""What `add --connection` drafts for the shapes of well-known schemas. On SQLite, with no run."""

import sqlite3
from contextlib import closing

import pytest

from pii_assets.project.folder import Project
from pii_assets.subjects.links import Links

HEX = ("8033ffd8a2d19da95ad0a71dcf96ec35d9d13bf7", "9b853be739108763f663fab894be3ac32b6956b6")
UUID = "0e3c5a1e-7b52-4a0e-9d43-5d1f6f2b8c77"
SCHEMA = f"""
    create table auth_user (id integer primary key, email text, last_name text);
    insert into auth_user values (1, 'ann@example.com', 'Devon'), (2, 'bob@example.com', 'Hardy');
    create table authtoken_token (key text primary key, user_id integer references auth_user);
    insert into authtoken_token values ('{HEX[0]}', 1), ('{HEX[1]}', 2);
    create table grants (id text primary key, user_id integer references auth_user);
    insert into grants select substr(key, 5), user_id from authtoken_token;
    create table hooks (id integer primary key, api_key text, token_type text);
    insert into hooks values (1, '{HEX[0]}', 'bearer');
    create table sessions (id text primary key, expires date);
    insert into sessions values ('{UUID}', '2026-01-01');
    create table builds (id text primary key, size integer);
    insert into builds values ('{HEX[0][::-1]}', 1), ('{HEX[1][::-1]}', 2);

    create table suppliers (supplier_id integer primary key, company_name text, contact_name text);
    insert into suppliers values (1, 'Exotic Liquids', 'Charlotte Cooper');
    create table makers (id integer primary key, contact_name text);
    insert into makers values (1, 'Yoshi Nagase');
    create table categories (category_id integer primary key, picture blob);
    insert into categories values (1, x'00ff');
    create table productlines (line text primary key, image blob);
    insert into productlines values ('Ships', x'00ff');
    create table products (
        product_id integer primary key, supplier_id integer references suppliers, photo blob,
        category_id integer references categories, line text references productlines,
        maker integer references makers);
    insert into products values (1, 1, x'00ff', 1, 'Ships', 1);
    create table stock (product_id integer references products, quantity integer);
    create table projects (id integer primary key, user_id integer references auth_user);
    create table tasks (id integer primary key, project_id integer references projects);

    create table wp_users (ID integer primary key, user_email text);
    insert into wp_users values (1, 'ann@example.com'), (2, 'bob@example.com');
    create table wp_posts (ID integer primary key, post_author integer);
    insert into wp_posts values (11, 1), (12, 2), (13, 0);
    create table drafts (id integer primary key, author integer);
    insert into drafts values (1, 77);
    create table account (login text primary key, email text);
    insert into account values ('anndevon', 'ann@example.com'), ('cmoreno', 'cy@example.com');
    create table ticket (id integer primary key, opened_by text references account,
        assignee text references account);
    insert into ticket values (1, 'anndevon', 'cmoreno');
    create table depot_addresses (id integer primary key, street text);
    insert into depot_addresses values (1, '12 Oak Street');
    create table pickups (user_id integer references auth_user,
        depot integer references depot_addresses);
    insert into pickups values (1, 1), (2, 1);

    create table clients (code text primary key, email text);
    insert into clients values ('ALFKI', 'ma@example.com'), ('ANATR', 'at@example.com');
    create table coupons (code text primary key, pct integer);
    insert into coupons values ('SAVE10', 10);
    create table loyalty (code text, points integer);
    insert into loyalty values ('ALFKI', 10);

    create table bills (id integer primary key, user_id integer references auth_user,
        carriage text, duty text, status text);
    insert into bills values (1, 1, '200.0000', '0.0000', 'paid'),
        (2, 2, '50.0000', '12.5000', 'paid');
    create table pings (user_id integer references auth_user, x text, y text, status text);
    insert into pings values (1, '51.5074', '-0.1278', 'ok'), (2, '48.8566', '2.3522', 'ok');
"""


@pytest.fixture(scope="module")
def added(shared_project):
    with closing(sqlite3.connect(shared_project.root / "app.db")) as db:
        db.executescript(SCHEMA)
    shared_project.write(".env", "PII_ASSETS_CONNECTION_APP=sqlite:///app.db")
    return shared_project.cli("add", "--connection", "app").stdout


@pytest.fixture(scope="module")
def links(shared_project, added):
    return Links(Project.at(shared_project.root).entities)


def masks(links, name):
    return {field: found.mask for field, found in links.entities[name].treatments.items()}


def owners(links, name):
    return {link.fields[0]: link.owner for link in links.owners(name)}


def test_secrets_become_tokens(links):
    assert masks(links, "authtoken_token") == {"key": "TOKEN"}
    assert masks(links, "grants") == masks(links, "sessions") == {"id": "TOKEN"}
    assert masks(links, "hooks") == {"api_key": "TOKEN"}
    assert masks(links, "builds") == {}
    assert owners(links, "authtoken_token") == {"user_id": "auth_user"}


def test_things_belong_to_no_contact_and_no_category(links):
    assert owners(links, "products") == owners(links, "stock") == {}
    assert owners(links, "tasks") == {"project_id": "projects"}


def test_amounts_with_four_places_are_no_coordinates(links):
    assert masks(links, "bills") == {}
    assert list(masks(links, "pings")) == ["x", "y"]


def test_a_row_belongs_to_whoever_opened_or_wrote_it(links):
    assert owners(links, "ticket") == {"opened_by": "account"}
    assert owners(links, "wp_posts") == {"post_author": "wp_users"}


def test_add_names_the_tables_that_no_link_reaches(links, added):
    [note] = [line for line in added.splitlines() if "No link says" in line]
    assert owners(links, "depot_addresses") == owners(links, "drafts") == {}
    assert "depot_addresses" in note
    assert "drafts" in note
    assert "wp_posts" not in note


def test_a_code_is_another_tables_key_only_if_its_values_are(links):
    assert masks(links, "coupons") == {}
    assert links.entities["coupons"].belongs_to == []
    assert masks(links, "loyalty") == {"code": "TOKEN"}
    assert owners(links, "loyalty") == {"code": "clients"}
