"""Replace BigQuery's errors, which quote values, by messages of our own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from google.api_core.exceptions import GoogleAPICallError, RetryError, ServerError
from google.auth.exceptions import GoogleAuthError, TransportError
from requests import RequestException

from pii_assets.extras import NO_CREDENTIALS
from pii_assets.warehouse.base import WarehouseError

UNREACHABLE = "BigQuery did not answer, even after retries. Check the network, and run again."
TOO_LONG = (
    "A statement is longer than the 1 MB that BigQuery takes. Split the table's columns between "
    "two entities or models; SCRUB and TIMESTAMP fields make the most SQL."
)
_HIDDEN = (
    "BigQuery failed, and its message is not shown since it may quote a personal value; the job "
    "history has it"
)
_ENABLE = "Check `bigquery.projects`, and run `gcloud services enable bigquery.googleapis.com`."

# The analyser raises these before any row is read.
_ABOUT_THE_SQL = re.compile(
    r"(Syntax error|Unrecognized name|No matching signature|(Table-valued f|F)unction not found"
    r"|Type not found|Name \S+ not found inside|Field name \S+ does not exist|Cannot access field"
    r"|Column (name|\d+ in) |Duplicate (column|alias)|Invalid cast from|Could not cast literal"
    r"|(SELECT list|HAVING clause|ORDER BY clause) expression|A(ggregate|nalytic) function"
    r"|Aggregations of|Queries in |(Grouping|Partitioning) by expressions|Query column \d+ has)"
    r".*? at \[\d+:\d+\]"
    r"|Duplicate column names in the result.*|Invalid field name.*|Table \S+ must be qualified.*"
    r"|Correlated subqueries that reference.*|Unsupported subquery with table.*"
    r"|Cannot query over table \S+ without a filter.*"
)
_GRANTS = {
    r"bigquery\.(jobs|datasets|readsessions)\.create": "roles/bigquery.user on the project",
    r"datacatalog\.taxonomies": "roles/datacatalog.viewer on the taxonomy",
    r"policy tag|fine-grained": "roles/datacatalog.categoryFineGrainedReader on the policy tag",
    r"datasets\.(update|setIamPolicy)|setCategory": "roles/bigquery.dataOwner on the dataset",
    r"tables\.getData|permission to query": "roles/bigquery.dataViewer on that table",
    "": "roles/bigquery.dataOwner on the dataset",
}
_NEXT_STEPS = {
    "quotaExceeded": "Run again later, or have that quota raised.",
    "rateLimitExceeded": "Run again later, or have that quota raised.",
    "billingNotEnabled": "Link a billing account to the project.",
    "accessNotConfigured": _ENABLE,
    "policyViolation": "Ask who keeps your organisation's policies.",
    "concurrentUpdate": "Another job changed that table at the same time. Run again.",
    "bytesBilledLimitExceeded": "Raise `bigquery.maximum_bytes_billed`.",
}
_OUTAGES = ("backendError", "internalError", "jobBackendError", "jobInternalError")
_OF_THE_STATEMENT = ("", "invalid", "invalidQuery")
# dbt passes on only the message.
_REASONS_BY_WORDING = {
    r"Access Denied|Permission \S+ denied|User does not have": "accessDenied",
    r"Not found: ": "notFound",
    r"(Custom q|Q)uota exceeded": "quotaExceeded",
    r"Exceeded rate limits": "rateLimitExceeded",
    r"Billing has not been enabled": "billingNotEnabled",
    r"The project \S+ has not enabled BigQuery": "accessNotConfigured",
    r"VPC Service Controls": "policyViolation",
    r"(500 )?Query exceeded limit for bytes billed": "bytesBilledLimitExceeded",
    r"Could not serialize access|Transaction is aborted due to concurrent": "concurrentUpdate",
    r"Resources exceeded": "resourcesExceeded",
    r"5\d\d |Timeout of|HTTPS?ConnectionPool|An internal error": "backendError",
}


def explain(error: str, reason: str = "") -> WarehouseError:
    """Class an error by BigQuery's `reason`; by its wording only where that says too little."""
    text = " ".join(error.split("compiled code at")[0].split()).removeprefix("Query error: ")
    if text.startswith("The query is too large"):
        return WarehouseError(TOO_LONG)
    if text.startswith("Unable to generate access token"):
        return WarehouseError(NO_CREDENTIALS)
    if found := _ABOUT_THE_SQL.match(text):
        return WarehouseError(f"BigQuery refused the SQL: {found[0]}")
    shown = text.partition("; reason: ")[0].rstrip(".")
    if reason in _OF_THE_STATEMENT:
        worded = (
            kind for start, kind in _REASONS_BY_WORDING.items() if re.match(start, text, re.I)
        )
        # A script reports any fault as its own, but so does a row that happens to read like one.
        shown, reason = _HIDDEN if reason else shown, next(worded, "")
    if reason in _OUTAGES:
        return WarehouseError(UNREACHABLE)
    # Fewer days at once may fit, which is what `caused_by_data` makes a run try.
    if reason in ("resourcesExceeded", "responseTooLarge", "billingTierLimitExceeded"):
        message = "The query is too large for BigQuery's resources. Simplify the model."
        return WarehouseError(message, caused_by_data=True)
    if next_step := _next_step(reason, text):
        is_too_much = reason == "bytesBilledLimitExceeded"
        return WarehouseError(f"{shown}. {next_step}", caused_by_data=is_too_much)
    if reason:
        return WarehouseError(f"{_HIDDEN}. The reason that it gives is `{reason}`.")
    hint = "Look for a cast or a calculation that some row does not fit."
    return WarehouseError(f"{_HIDDEN}. {hint}", caused_by_data=True)


def _next_step(reason: str, text: str) -> str | None:
    if reason == "accessDenied":
        role = next(role for need, role in _GRANTS.items() if re.search(need, text, re.I))
        return f"Grant this account {role}."
    if reason == "notFound" and "Not found: Dataset" in text:
        return (
            "That dataset does not exist in `bigquery.location`. `pii-assets run` creates those of "
            "the layers; create any other with `bq mk`."
        )
    if reason == "notFound":
        return _ENABLE if "Not found: Project" in text else "It does not exist. Check its name."
    return _NEXT_STEPS.get(reason)


def message_of(error: GoogleAPICallError) -> str:
    """An error's message, without the address and the query that the library adds."""
    details = [item.get("message") for item in error.errors if isinstance(item, dict)]
    return next(filter(None, details), None) or re.sub(r"^[A-Z]+ http\S+: ", "", error.message)


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except RetryError as error:
        cause = error.cause
        is_answer = isinstance(cause, GoogleAPICallError)
        raise _explained(cause) if is_answer else WarehouseError(UNREACHABLE) from None
    except (RequestException, TransportError):
        raise WarehouseError(UNREACHABLE) from None
    except GoogleAuthError:
        raise WarehouseError(NO_CREDENTIALS) from None
    except GoogleAPICallError as error:
        raise _explained(error) from None


def _explained(error: GoogleAPICallError) -> WarehouseError:
    """Our own error for an API error, by its reason. The status is 500 for any unknown one."""
    if error.code == 401:
        return WarehouseError(NO_CREDENTIALS)
    reasons = [item.get("reason") for item in error.errors if isinstance(item, dict)]
    # The Storage Read API gives a status alone.
    by_status = {403: "accessDenied", 404: "notFound", 429: "rateLimitExceeded"}.get(
        error.code or 0
    )
    otherwise = "backendError" if isinstance(error, ServerError) else by_status or ""
    return explain(message_of(error), next(filter(None, reasons), otherwise))
