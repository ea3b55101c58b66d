"""Precise coordinates, in one column or in two side by side."""

from collections.abc import Sequence
from itertools import pairwise

from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share_like
from pii_assets.schema.headings import FIGURES, vocabulary

_DEGREES = r"-?(?:1[0-7]\d|\d\d?)\.\d{3,}"
_POINT = rf"[a-z]* ?[(\[]?{_DEGREES}[,; ]+{_DEGREES}(?:[ ,][-\d. ]+)?[)\]]?"
_OF_A_PLACE = ("lat", "lon", "lng", "geo", "gps", "coord", "location", "position")
_MEASURES = FIGURES | vocabulary("score rate avg mean fee tax amt freight discount subtotal tip")


def places_of_positions(columns: Sequence[Cells]) -> set[int]:
    places = {place for place, cells in enumerate(columns) if _is_position(cells)}
    degrees = [*map(_may_be_degrees, columns), False]
    for place, (one, other) in enumerate(pairwise(columns)):
        # A longer run of such columns is a table of measurements.
        is_pair = [degrees[place + step] for step in (-1, 0, 1, 2)] == [False, True, True, False]
        if is_pair and one.filled == other.filled and any(map(_is_far_from_zero, (one, other))):
            places |= {place, place + 1}
    return places


def _is_position(cells: Cells) -> bool:
    is_named = any(heading.has_stem(*_OF_A_PLACE) for heading in cells.headings)
    if is_named and not cells.heading.has_stem("latency", "late"):
        return share_like(f"{_DEGREES}|{_POINT}", cells.values) >= 0.7
    return share_like(_POINT, cells.values) >= 0.7


def _may_be_degrees(cells: Cells) -> bool:
    is_precise = share_like(rf"{_DEGREES}\d", cells.values) >= 0.8
    # A decimal column pads an amount with zeros, as in 12.5000.
    is_padded = share_like(r".*\.\d\d0+", cells.values) > 0.5
    return is_precise and not is_padded and not cells.heading.says(_MEASURES)


def _is_far_from_zero(cells: Cells) -> bool:
    return share_like(r"-?\d\d.*", cells.values) >= 0.5
