"""Erasure receipts in Dagster: an asset with an event for each, and tags on its run."""

import dagster as dg

from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasure.receipt_text import closing_lines, heading, log_text
from pii_assets.orchestration.keys import asset_key
from pii_assets.warehouse.tables import TableId

RECEIPTS = TableId("privacy", "erasure_receipts")


def receipts_spec(env: str) -> dg.AssetSpec:
    return dg.AssetSpec(
        asset_key(RECEIPTS, env),
        description="What each erasure did, a receipt an event. The job `erase` adds to it.",
        group_name=RECEIPTS.layer,
    )


def show_receipt(context: dg.OpExecutionContext, receipt: Receipt, env: str) -> None:
    """Log a receipt and tag the run. Unless it is a dry run's, add it to the asset too."""
    (context.log.warning if receipt.unmatched else context.log.info)(log_text(receipt))
    tags = {"matched": str(receipt.people)} if receipt.people or receipt.unmatched else {}
    if receipt.finished_at:
        tags["receipt"] = receipt.id
        context.log_event(_event(receipt, env))
    context.instance.add_run_tags(context.run_id, {f"pii_assets/{k}": v for k, v in tags.items()})


def _event(receipt: Receipt, env: str) -> dg.AssetMaterialization:
    changes = [
        dg.TableRecord({"table": table, "rows": change.rows, "treatment": change.treatment})
        for table, change in receipt.changes.items()
    ]
    return dg.AssetMaterialization(
        asset_key(RECEIPTS, env),
        heading(receipt),
        {
            "receipt": receipt.id,
            "asked": "; ".join(receipt.asked),
            "people": receipt.people,
            "outcome": "\n".join(closing_lines(receipt)),
            **({"tables": dg.MetadataValue.table(changes)} if changes else {}),
        },
    )
