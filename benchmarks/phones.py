"""Measure the scan on phone numbers in sentences: python benchmarks/phones.py [--tuning].

The numbers are random ones that `phonenumbers` calls valid, written as it formats them. Other
numbers, such as amounts and ids, go into sentences of their own to count false alarms. The
patterns are tuned with `--tuning`, which has other sentences and other numbers.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator

import duckdb
import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from pii_assets.macros import macros_for

COUNTRIES = ["US", "GB", "DE", "FR", "ES", "IT", "NL", "BR", "IN", "AU"]
NEVER_TUNED = ["PL", "SE", "CH", "JP", "MX", "BE", "PT", "ZA", "TR", "DK"]
NUMBERS_PER_FORM = 50
# The even sentences of each list are for tuning, the odd ones for measuring.
WITH_PHONE = """\
Please call {} after lunch.
You can get hold of her on {} most days.
Left a voicemail at {}, no reply yet.
Customer asked us to use {} from now on.
Rückruf bitte unter {} bis Freitag.
Sie ist tagsüber unter {} erreichbar.
Merci de rappeler au {} demain.
Le client est joignable au {}.
Llamar al {} por la tarde.
Su nuevo contacto es {}, gracias.
The driver ({}) is waiting at the gate.
Tried {} twice and it was busy.
{} is the best way to find him.
Neighbour has the key: {}
My number is {}.
Wrong person picked up at {}; try again tomorrow.
Spoke to Dana {} about the refund
If nobody is home ring {} and wait.""".splitlines()
# Each # is a random digit, and each % one from 1 to 9.
WITHOUT_PHONE = """\
Order 0%######## has shipped.
Your order number is 0%#########, thank you.
Invoice no. 0%######## is overdue.
Paid invoice %######### in full.
Revenue was %## ### ### EUR last year.
The budget of %## ### ### € was approved.
Total: %## ### ###,## due in May.
Balance changed by +%# ### ###,## today.
Tracking 0%########## left the depot.
Parcel %### #### #### arrived damaged.
Due 0%.0%.2026 at 1#:30.
Delivered on 0% 0% 2026 before noon.
ISBN 0%######## is out of print.
Ticket 0%######## was merged.
Available in sizes 3# 3# 4# 4# only.
Scores were %# %# %# %# %# this week.
Rechnung 0%######## ist bezahlt.
Commande 0%######## expédiée hier.
Batch 00######## passed the check.
Serial %##-####-## was replaced.
We served %## ### ### requests in March.
The file has %## ### ### bytes.
POST /orders 201 %## %### in 9 ms
Moved 0%######## to the archive.""".splitlines()


def numbers(country: str, generator: random.Random) -> Iterator[phonenumbers.PhoneNumber]:
    """Valid mobile and fixed numbers, made by changing all but the start of an example."""
    while True:
        kind = generator.choice([PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE])
        example = phonenumbers.example_number_for_type(country, kind)
        assert example
        digits = phonenumbers.national_significant_number(example)
        digits = digits[0] + "".join(generator.choices("0123456789", k=len(digits) - 1))
        number = phonenumbers.parse(f"+{example.country_code}{digits}")
        if phonenumbers.number_type(number) in (kind, PhoneNumberType.FIXED_LINE_OR_MOBILE):
            yield number


def forms(number: phonenumbers.PhoneNumber) -> dict[str, str]:
    national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
    return {
        "international": phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL),
        "E.164": phonenumbers.format_number(number, PhoneNumberFormat.E164),
        "national": national,
        "national, no spaces": national.replace(" ", ""),
    }


def texts(tuning: bool) -> Iterator[tuple[str, str, str]]:
    """Each text with its country and form, or with "clean" and its sentence."""
    generator, half = random.Random(tuning), slice(0 if tuning else 1, None, 2)
    for country in COUNTRIES if tuning else COUNTRIES + NEVER_TUNED:
        source = numbers(country, generator)
        for _ in range(NUMBERS_PER_FORM):
            for form, written in forms(next(source)).items():
                yield generator.choice(WITH_PHONE[half]).format(written), country, form
    for sentence in WITHOUT_PHONE[half] * NUMBERS_PER_FORM:
        text = re.sub("[#%]", lambda sign: str(generator.randint(sign[0] == "%", 9)), sentence)
        yield text, "clean", sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    rows = list(texts(parser.parse_args().tuning))
    database = duckdb.connect()
    database.execute(
        "create table texts as select unnest(?) as text, unnest(range(?)) as position",
        [[text for text, _, _ in rows], len(rows)],
    )
    scan = macros_for("duckdb").pii_scan("texts", [{"name": "text", "type": "VARCHAR"}], "position")
    found = {row[0] for row in database.sql(scan).fetchall() if row[2] == "PHONE"}

    totals, hits = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for position, (_, country, form) in enumerate(rows):
        group = "other countries" if country in NEVER_TUNED else "ten countries"
        lines = [(group, "all"), (group, form), (group, f"in {country}")]
        for line in (
            [("false alarms", "all"), ("false alarms", form)] if country == "clean" else lines
        ):
            totals[line] += 1
            hits[line] += position in found
    for line, total in sorted(totals.items()):
        print(f"{line[0]:16} {hits[line] / total:6.1%} {hits[line]:5}/{total:<5} {line[1]}")


if __name__ == "__main__":
    main()
