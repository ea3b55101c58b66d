"""A small shop in any of the databases, and a project that is connected to it."""

from datetime import UTC, datetime, timedelta
from unittest import mock

ANN, BOB = "ann.kowalski@example.com", "bob.okafor@example.com"
TODAY = datetime.now(UTC).date()
YESTERDAY = TODAY - timedelta(1)


def fill_shop(server, project):
    server.execute(
        "create table customers (id integer primary key, full_name text, email varchar(80))",
        "create table orders (id integer primary key, buyer integer, total decimal(10, 2), "
        "foreign key (buyer) references customers (id))",
        "create table order_lines (sale integer, line integer, quantity integer, "
        "primary key (sale, line), foreign key (sale) references orders (id))",
        f"insert into customers values (1, 'Ann Kowalski', '{ANN}'), (2, 'Bob Okafor', '{BOB}'), "
        "(3, 'Mei Tanaka', 'mei.tanaka@example.com')",
        "insert into orders values (10, 1, 19.90), (11, 2, 5.25), (12, 2, 0.10)",
        "insert into order_lines values (10, 1, 2), (11, 1, 1), (11, 2, 4), (12, 1, 1)",
    )
    project.env["PII_ASSETS_CONNECTION_APP"] = server.url


def yesterday():
    """Within this, a run takes the day before for today."""

    class Earlier(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(1)

    return mock.patch("pii_assets.ingest.landing.datetime", Earlier)
