"""A record as the lake and the rejects store it, and the reasons for setting one aside."""

UNREADABLE = "unreadable"
ERASED = "erased"
SUPERSEDED = "superseded by a later record with its key"
REPLACED = "superseded by a later snapshot"

LAKE_COLUMNS = {
    "content": "STRING",
    "ingested_at": "TIMESTAMP",
    "ingest_date": "DATE",
    "_source_file": "STRING",
    "_arrival": "INTEGER",
    "_record": "INTEGER",
    "_reason": "STRING",
    "_envelope": "STRING",
    "_day_first": "BOOLEAN",
    "_decimal_comma": "BOOLEAN",
}
REJECT_COLUMNS = {
    "reason": "STRING",
    "content": "STRING",
    "ingest_date": "DATE",
    "_source_file": "STRING",
    "_arrival": "INTEGER",
    "_record": "INTEGER",
}
