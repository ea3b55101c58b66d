"""Tie a warehouse to one key, and hand that key to the macros."""

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.ledger import Ledger, TokenKey
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.key import Key, check_key_would_last, find_key, key_file, make_key
from pii_assets.storage import exports_of
from pii_assets.warehouse.tables import KEY_TABLE

KEY_COLUMNS = {"inner_pad": "STRING", "outer_pad": "STRING"}


def check_key(ledger: Ledger) -> None:
    """Refuse if the warehouse's tokens were made under another key than the project's."""
    project = ledger.warehouse.project
    key = find_key(project)
    restore = (
        f"Restore the key in PII_ASSETS_KEY or {project.shown(key_file(project))}, or change it on "
        "purpose with `pii-assets change-key`."
    )
    if ledger.key_fingerprint not in (None, key and key.fingerprint):
        other = "another key" if key else "a key that is gone"
        raise PiiAssetsError(
            f"This warehouse's tokens were made under {other}, so new ones would not join with "
            f"them. {restore}"
        )
    if not key and project.is_state_moved:
        check_key_would_last(project)
        if (exports := exports_of(project)).entries():
            raise PiiAssetsError(
                f"{exports.shown}/ has exports, but {project.output}/ lacks the key that they "
                f"were made under. Check that `state` is the right folder. {restore}"
            )


def adopt_key(ledger: Ledger) -> Key:
    """Record the project's key as the warehouse's. Days built under another key become due."""
    project = ledger.warehouse.project
    key = find_key(project) or make_key(project)
    ledger.keys.save({"tokens": TokenKey(fingerprint=key.fingerprint)})
    return key


def install_key(ledger: Ledger, dbt: Dbt) -> None:
    """Check the key, and put it into the scratch table that the masks read."""
    check_key(ledger)
    warehouse = ledger.warehouse
    warehouse.create_from_rows(KEY_TABLE, KEY_COLUMNS, [adopt_key(ledger).pads])
    if dbt.uses_sha512:
        warehouse.provide_sha512()
