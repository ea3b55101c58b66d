"""A database as the source, with the emulator as the warehouse."""

from decimal import Decimal

import pytest

from tests import database_servers
from tests.bigquery.test_erasure import assert_valid
from tests.shop import BOB, TODAY, fill_shop

pytestmark = pytest.mark.bigquery


def test_add_run_erase_and_withdraw(project, emulated, traffic):
    emulated()
    with database_servers.sqlite() as server:
        fill_shop(server, project)
        project.cli("add", "--connection", "app", "customers", "orders")
        project.run()
        start = len(traffic.requests)
        project.cli("erase", "email", BOB, "--yes")
        server.execute("insert into orders values (13, 2, 1), (14, 1, 2.5)")
        project.run()
        assert project.rows(
            "select total, length(email_hash) as digits from datapool.orders_current "
            "join datapool.customers_current as c on buyer = c.id order by 1"
        ) == [(Decimal("2.5"), 64), (Decimal("19.9"), 64)]
        project.cli("withdraw", f"orders/{TODAY}/orders")
    assert project.rows("select id from datapool.orders") == []
    assert project.rows("select content from datalake.orders") == []
    assert_valid(traffic.queries(start))
