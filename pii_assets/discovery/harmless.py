"""Say why a column is harmless: a flag, a measure, a key, a category or an event's date."""

import re
from math import sqrt

from pii_assets.discovery import plain_values
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share, share_like
from pii_assets.discovery.free_text import is_prose, names_someone
from pii_assets.schema.headings import (
    CATEGORIES,
    DOCUMENTS,
    EVENTS,
    FIGURES,
    IDS,
    NAME_WORDS,
    ROLES,
    THINGS,
    TIMES,
    Heading,
)
from pii_assets.schema.paths import path_of
from pii_assets.words.name_scores import is_business

FLAG, MEASURE, KEY = "a flag", "a measure", "a key"
CATEGORY, EVENT, SOFTWARE = "a category", "an event's date", "user agents"
_SURE_IDS = frozenset({"id", "ids", "uuid", "guid", "pk", "sk", "fk"})
_RUN_TOGETHER_ID = re.compile(r"(?i)\w{3}(?<!pa)id$")  # `personid`, but not `amountpaid`
# Such columns hold a label in one table, and whatever someone typed in the next.
_OFTEN_TYPED = frozenset({"title", "location", "place", "site", "tag", "event", "source"})
_LABELS = (THINGS | CATEGORIES) - _OFTEN_TYPED - {"file"}


def why_harmless(cells: Cells, people: int) -> str | None:
    """Why a column is harmless, if it is. `people` is how many the table has, or 0 if unknown."""
    heading, values = cells.heading, cells.values
    if not values:
        return _by_header_alone(heading)
    if plain_values.are_flags(values):
        return MEASURE if heading.says(FIGURES) else FLAG
    if _is_event(cells, heading):
        return EVENT
    if _is_key(cells, heading):
        return KEY
    if plain_values.are_moments(values):
        return None
    if plain_values.are_measures(values):
        return KEY if _RUN_TOGETHER_ID.search(heading.own) else MEASURE
    is_a_count = re.search(r"[^su]s$", heading.own)  # views, followers
    if (heading.says(FIGURES) or is_a_count) and plain_values.are_numbers(values):
        return MEASURE
    if plain_values.are_user_agents(values):
        return SOFTWARE
    return CATEGORY if _is_category(cells, heading, people) else None


def _by_header_alone(heading: Heading) -> str | None:
    if heading.is_a_flag:
        return FLAG
    if heading.is_a_user_agent:
        return SOFTWARE
    if heading.is_about(_SURE_IDS):
        return KEY
    if heading.is_about(TIMES):
        return EVENT
    if heading.is_about(FIGURES):
        return MEASURE
    return CATEGORY if _names_a_label(heading) else None


def _names_a_label(heading: Heading) -> bool:
    """Whether a header names a label, as `status` and `product_title` do, but not `title`."""
    is_a_things = Heading.of((path_of(heading.path[-3:]),)).says(_LABELS)
    return heading.is_about(_LABELS) or (heading.is_about({"title"}) and is_a_things)


def _is_key(cells: Cells, heading: Heading) -> bool:
    values = cells.values
    if plain_values.are_generated_keys(values):
        return True
    if share_like(r"[^\s@]+", values) < 0.97:
        return False
    if heading.words == ["id", "value"]:
        return False  # it stands beside the name of a document, and is the person's own
    if heading.is_about(_SURE_IDS) or heading.words[:1] == ["id"]:
        return True
    if heading.is_about(ROLES) and share_like(r"(?-i:(?=.*\d)[A-Z\d_-]+)", values) == 1:
        return heading.words[-1] != "contact"
    # An order's number is a key. A licence's or a policy's is the person's own.
    words = [re.sub(r"s?(?:nummer|nr)$", "", word) for word in heading.words if word not in IDS]
    numbered = Heading.of((" ".join(words),))
    if numbered.is_about(DOCUMENTS):
        return share_like(r".*\d.*", values) >= 0.9
    return words != heading.words and numbered.is_about(ROLES | THINGS | CATEGORIES | EVENTS)


def _is_event(cells: Cells, heading: Heading) -> bool:
    """Whether it holds the times of events. A bare day needs a header, as it may be a birthday."""
    values = cells.values
    is_named = heading.is_a_date or heading.says(EVENTS | TIMES) or heading.is_about(EVENTS)
    is_named |= any(word.endswith("ed") for word in heading.words)  # enrolled, signed up
    is_day = plain_values.are_moments(values) or plain_values.are_epoch_times(values)
    return plain_values.are_times(values) or (is_named and is_day)


def _is_category(cells: Cells, heading: Heading, people: int) -> bool:
    values = cells.values
    if heading.is_about(ROLES):
        return False  # staff repeat as labels do
    if _names_a_label(heading):
        return not is_prose(values) or _repeats(cells, people=0)
    if share(is_business, values) >= 0.6 and heading.says(NAME_WORDS) and not is_prose(values):
        return True
    if share(names_someone, values) or share_like(r"(?!.*:)(?:\D*\d){9}.*", values) > 0.5:
        return False
    if heading.is_about(_OFTEN_TYPED) and len(values) <= 20:
        return share_like(r"[\w.&'/-]+(?: \S+){0,3}", values) == 1 or _repeats(cells, people)
    return _repeats(cells, people) or plain_values.are_ordinary_words(values)


def _repeats(cells: Cells, people: int) -> bool:
    """Whether few values fill many rows, and not merely because each person has several rows."""
    is_one_each = 0.8 * people <= cells.distinct <= 1.2 * people
    return cells.distinct <= min(cells.filled / 2, 3 * sqrt(cells.filled)) and not is_one_each
