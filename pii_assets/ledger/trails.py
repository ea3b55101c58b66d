"""Start a search for people's rows, and save the keys that it finds to the list of the erased."""

from collections.abc import Collection

from pii_assets.ledger.ledger import Ledger
from pii_assets.project.key import find_key
from pii_assets.subjects.erased_list import ErasedList, Mark
from pii_assets.subjects.links import Links
from pii_assets.subjects.spellings import Spellings
from pii_assets.subjects.trail import Trail
from pii_assets.warehouse.tables import POOL


def spellings_for(ledger: Ledger, links: Links, erased: ErasedList) -> Spellings:
    has_old_tokens = any(ledger.old_token_days(t) for t in ledger.tables if t.layer == POOL)
    return Spellings(links.entities, erased.key, find_key(ledger.warehouse.project), has_old_tokens)


def new_trail(ledger: Ledger, links: Links, erased: ErasedList, marks: Collection[Mark]) -> Trail:
    return Trail(ledger.warehouse, links, erased, spellings_for(ledger, links, erased), marks)


def learn_from(ledger: Ledger, trail: Trail) -> ErasedList:
    """Add the keys and signs that the trail has found to the list, and return the list."""
    signs = trail.signs
    with ledger.erased.editing() as erased:
        for request in erased.requests:
            request.learn(trail.marks, trail.left_out, signs)
    return erased
