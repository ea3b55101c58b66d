"""Seeded random sequences of commands, against a simple model of what should be stored."""

import csv
import os
import random
import shutil
from datetime import timedelta

import pytest
import yaml

from pii_assets.ingest.landing import today

# The fifth withdraws a file that was never loaded; the eighth erases right after a lift.
SEEDS = {*range(int(os.environ.get("PII_ASSETS_TEST_SEQUENCES", "2"))), 4, 7}
DAYS = [str(today() - timedelta(age)) for age in (30, 20, 2)]
PEOPLE = [f"P{number}" for number in range(5)]
STEPS = [
    "land",
    "erase",
    "erase",
    "lift",
    "withdraw",
    "rename",
    "expire",
    "restore",
    "restore",
    "run",
]
RESTORED = [
    "warehouse",
    "warehouse/prod/datapool.duckdb",
    "warehouse/prod/datapool_pii.duckdb",
    ".pii_assets/erased.json",
    ".pii_assets/withdrawn",
    "exports",
]


class Sequence:
    """A row is its role (`people` or `orders`), day, file and person."""

    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.names = {"people": "people", "orders": "orders"}
        self.landed, self.frozen, self.frozen_days = set(), set(), []
        self.erased, self.withdrawn = set(), set()
        self.backup, self.files = project.root.parent / "backup", 0
        project.entity("people", "id", "email", "origin", primary_key=["id"], export="csv")
        link = {"entity": "people", "fields": ["buyer"]}
        project.entity("orders", "buyer", "origin", belongs_to=[link], export="csv")
        project.model("datapool/sales", "select buyer, origin, AUDIT from {{ ref('orders') }}")
        self.land("people", DAYS[-1], PEOPLE)
        self.everyone = self.landed.copy()
        for day in DAYS[:-1]:
            self.land("people", day)
        for day in DAYS * 2:
            self.land("orders", day)
        self.run()
        self.back_up()

    def expected(self):
        rows = self.frozen | {row for row in self.landed if row[1] not in self.frozen_days}
        return {r for r in rows if r[3] not in self.erased and r[:3] not in self.withdrawn}

    def land(self, role=None, day=None, people=None):
        role, day = role or self.random.choice([*self.names]), day or self.random.choice(DAYS)
        taken = {row[3] for row in self.landed if row[:2] == ("people", day)}
        if role == "people" and len(taken) > 3:
            role = "orders"
        free = [p for p in PEOPLE if role == "orders" or p not in taken]
        people, self.files = people or self.random.sample(free, 2), self.files + 1
        file = f"f{self.files}.csv"
        rows = [[p, f"{p}@example.com", file] if role == "people" else [p, file] for p in people]
        header = ["id", "email", "origin"] if role == "people" else ["buyer", "origin"]
        self.project.land(self.names[role], day, [header, *rows], file)
        self.landed |= {(role, day, file, person) for person in people}

    def erase(self):
        person = self.random.choice(PEOPLE)
        by_key = (f"{self.names['people']}.id", person)
        by_email = ("email", f"{person}@example.com")
        request = self.random.choice([by_key, by_email])
        # An email that matches nobody any more would be a request of its own, to lift apart.
        self.project.cli("erase", *(by_key if person in self.erased else request), "--yes")
        self.erased.add(person)
        self.frozen = {row for row in self.frozen if row[3] != person}
        assert not {row for row in self.stored() if row[3] == person}
        self.run()

    def lift(self):
        if self.erased:
            person = self.random.choice(sorted(self.erased))
            self.project.cli("erase", f"{self.names['people']}.id", person, "--lift", "--yes")
            self.erased.remove(person)

    def withdraw(self):
        role, day, file = self.random.choice(sorted({r[:3] for r in self.landed - self.everyone}))
        self.project.cli("withdraw", f"landing/{self.names[role]}/{day}/{file}")
        self.withdrawn.add((role, day, file))
        assert not {row for row in self.stored() if row[2] == file}

    def rename(self):
        role = self.random.choice([*self.names])
        new = self.random.choice(sorted({role, f"{role}_a", f"{role}_b"} - {self.names[role]}))
        self.project.cli("rename", self.names[role], new)
        self.names[role] = new

    def expire(self):
        self.run()
        if len(self.frozen_days) < 2:
            day = DAYS[len(self.frozen_days)]
            self.frozen |= {row for row in self.expected() if row[1] == day}
            self.frozen_days.append(day)
            for name in self.names.values():
                file = self.project.root / f"dbt_project/entities/{name}.yml"
                retention = {"restricted": {1: 25, 2: 10}[len(self.frozen_days)]}
                file.write_text(
                    yaml.safe_dump(yaml.safe_load(file.read_text()) | {"retention": retention})
                )
            self.project.cli("expire")
            self.run()
            self.back_up()

    def back_up(self):
        shutil.rmtree(self.backup, ignore_errors=True)
        shutil.copytree(self.project.root, self.backup)
        self.frozen_in_backup = self.frozen.copy()

    def restore(self):
        part = self.random.choice(RESTORED)
        print(part)
        target, source = self.project.root / part, self.backup / part
        shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
        if source.exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
        if part in RESTORED[:2]:  # whoever was erased and lifted since is back on the frozen days
            self.frozen = {row for row in self.frozen_in_backup if row[3] not in self.erased}
        self.run()

    def run(self):
        self.project.run()
        expected, (people, orders) = self.expected(), self.names.values()
        assert self.stored() == expected
        assert self.rows(f"datapool_pii.{people}", f"datapool_pii.{orders}") == {
            row for row in expected if row[1] not in self.frozen_days
        }
        assert self.rows(f"datapool.{people}", "datapool.sales") == expected
        assert self.exported() == expected
        assert "Nothing is due" in self.project.cli("status").stdout

    def stored(self):
        return self.rows(*(f"datapool.{name}" for name in self.names.values()))

    def rows(self, people, orders):
        found = self.project.rows(
            f"select 'people' as role, ingest_date, origin, id from {people} union all "
            f"select 'orders', ingest_date, origin, buyer from {orders}"
        )
        assert len(found) == len(set(found))
        return set(found)

    def exported(self):
        roles = {name: role for role, name in self.names.items()}
        return {
            (
                roles.get(path.parts[-3]),
                path.parent.name,
                row["origin"],
                row.get("id") or row["buyer"],
            )
            for path in self.project.root.glob("exports/prod/*/*/data.csv")
            for row in csv.DictReader(path.read_text().splitlines())
        }


@pytest.mark.parametrize("seed", sorted(SEEDS))
def test_what_is_stored_follows_the_model(project, seed):
    sequence = Sequence(project, seed)
    for step in [*sequence.random.sample(STEPS * 2, 16), "run"]:
        print(step)
        getattr(sequence, step)()
