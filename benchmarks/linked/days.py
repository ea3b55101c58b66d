"""Made-up days for twelve tables of Microsoft's Northwind sample, in its Access 2010 layout."""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from faker import Faker

Row = dict[str, object]
CATEGORIES = ["Beverages", "Condiments", "Grains", "Pasta", "Sauces", "Soups", "Snacks", "Oil"]
COUNTRIES = ["Canada", "Ireland", "USA"]
STATUSES = ["New", "Invoiced", "Shipped", "Closed"]
NOTES = [
    "",
    "",
    "Leave the crate at the back door if nobody answers.",
    "Two of the {count} boxes were dented, so we sent new ones.",
    "{first_name} asked for the invoice by post.",
    "Ring {business_phone} an hour before the delivery.",
    "Signed for by {other} at the front desk.",
    "Copy of the receipt sent to {email_address}.",
    "Moved to {address} in the spring; check before sending.",
    "Wants {count} more next month if the price holds.",
]


class Shop:
    """A day has `orders` orders, and a snapshot of twice as many customers."""

    def __init__(self, orders: int, seed: int) -> None:
        self._orders = orders
        self._random = random.Random(seed)
        self._fake = Faker("en_US")
        self._fake.seed_instance(seed)
        self._customers = self._people(2 * orders)
        self._suppliers = self._people(40)
        self._snapshots: dict[str, list[Row]] = {
            "customers": self._customers,
            "employees": self._people(30),
            "suppliers": self._suppliers,
            "shippers": [
                {"id": n, "company": f"Carrier {n}", "city": "Memphis"} for n in (1, 2, 3)
            ],
            "products": [self._product(number) for number in range(1, 81)],
            "orders_status": [{"id": n, "status_name": name} for n, name in enumerate(STATUSES)],
        }

    def land(self, landing: Path, day: date) -> None:
        tables = {name: list(rows) for name, rows in self._snapshots.items()}
        first = (day - date(2026, 1, 1)).days * self._orders
        for number in range(first, first + self._orders):
            moment = f"{day} {number % 24:02}:{number % 60:02}:00"
            made = [*self._sale(number, day, moment), *self._purchase(number, moment)]
            for name, row in made:
                tables.setdefault(name, []).append(row)
        for name, rows in tables.items():
            folder = landing / name / str(day)
            folder.mkdir(parents=True)
            with (folder / f"{name}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)

    def _people(self, count: int) -> list[Row]:
        people = []
        for number in range(1, count + 1):
            first, last = self._fake.first_name(), self._fake.last_name()
            person: Row = {
                "id": number,
                "company": f"Company {self._random.randrange(500)}",
                "last_name": last,
                "first_name": first,
                "email_address": f"{first}.{last}{number}@example.com".lower(),
                "job_title": self._random.choice(["Owner", "Buyer", "Accounting Assistant"]),
                "business_phone": self._fake.numerify("(415) 555-####"),
                "mobile_phone": self._fake.numerify("+1 206 555 ####"),
                "address": self._fake.street_address(),
                "city": self._random.choice(["Seattle", "Boston", "Chicago", "Portland"]),
                "zip_postal_code": self._fake.zipcode(),
                "country_region": self._random.choice(COUNTRIES),
            }
            people.append(person | {"notes": self._note(person)})
        return people

    def _note(self, person: Row) -> str:
        other = self._random.choice(["Nadia Petrov", "Tom Okafor", "Lucy Brandt", "Ravi Shah"])
        count = self._random.randint(3, 900)
        return self._random.choice(NOTES).format(other=other, count=count, **person)

    def _price(self) -> str:
        return f"{self._random.uniform(2, 400):.2f}"

    def _product(self, number: int) -> Row:
        category = self._random.choice(CATEGORIES)
        return {
            "id": number,
            "product_code": f"NW{category[0]}-{number}",
            "product_name": f"{category} no. {number}",
            "description": f"A case of {self._random.randint(6, 48)}, best kept cool and dry.",
            "category": category,
            "list_price": self._price(),
        }

    def _sale(self, number: int, day: date, moment: str) -> Iterator[tuple[str, Row]]:
        pick, customer = self._random.randint, self._random.choice(self._customers)
        order = {
            "id": number,
            "customer_id": customer["id"],
            "employee_id": pick(1, 30),
            "shipper_id": pick(1, 3),
            "status_id": pick(0, 3),
            "order_date": moment,
            "ship_name": f"{customer['first_name']} {customer['last_name']}",
            "ship_address": customer["address"],
            "ship_city": customer["city"],
            "shipping_fee": self._price(),
            "payment_type": self._random.choice(["card", "cash", "cheque"]),
            "notes": self._note(customer),
        }
        yield "orders", order
        due = {"due_date": day + timedelta(30), "tax": self._price(), "amount_due": self._price()}
        yield "invoices", {"id": number, "order_id": number, "invoice_date": moment, **due}
        for line in range(3 * number, 3 * number + pick(1, 3)):
            item = {"id": line, "product_id": pick(1, 80), "quantity": pick(1, 40)}
            price = {"unit_price": self._price(), "discount": pick(0, 3) / 20}
            yield "order_details", {**item, "order_id": number, **price}
            kind = self._random.choice(["sold", "purchased"])
            move = {"transaction_type": kind, "transaction_created_date": moment}
            yield "inventory_transactions", {**item, **move, "comments": f"Shelf {pick(1, 99)}"}

    def _purchase(self, number: int, moment: str) -> Iterator[tuple[str, Row]]:
        if number % 5:
            return
        pick, supplier = self._random.randint, self._random.choice(self._suppliers)
        order = {"id": number, "supplier_id": supplier["id"], "creation_date": moment}
        paid = {"payment_amount": self._price(), "notes": self._note(supplier)}
        yield "purchase_orders", order | paid
        item = {"product_id": pick(1, 80), "quantity": pick(10, 300), "unit_cost": self._price()}
        yield "purchase_order_details", {"id": number, "purchase_order_id": number, **item}
