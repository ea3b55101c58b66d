"""Mask the two ends of each foreign key alike, so that the published tables can be joined."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pii_assets.discovery.draft import Draft
from pii_assets.schema.masks import HASHES
from pii_assets.schema.treatment import UNNAMED_KIND, Treatment
from pii_assets.subjects.links import Link

_IDENTIFIERS = ("ID", "ACCOUNT", "EMAIL", "PHONE", "SSN", "PAYMENT")
"""Their tokens reveal nothing when joined. A diagnosis's would lead to its name."""


class _End:
    """One column of a foreign key, or the column that it points at."""

    def __init__(self, draft: Draft, name: str) -> None:
        self.name, self._draft = name, draft
        self._place = next((p for p, f in enumerate(draft.fields) if f.name == name), None)
        entity = draft.entity()
        self.field = entity.field(name)
        self.treatment = entity.own_treatments.get(name)

    @property
    def kind(self) -> str:
        return self.treatment.kind if self.treatment else UNNAMED_KIND

    @property
    def is_new(self) -> bool:
        """Whether the field is being drafted. One that is in the file already is left alone."""
        return self._place is not None

    def follow(self, other: "_End", token: Treatment | None, evidence: str) -> None:
        assert self._place is not None
        field = self._draft.fields[self._place]
        keys = {k: v for k, v in field.keys.items() if k not in ("mask", "pii_type")}
        field = replace(field, keys=keys, evidence=evidence, advice="")
        if token:
            field = field.masked(token.kind, evidence, token.mask)
            field.keys["field_type"] = other.field.field_type
        self._draft.fields[self._place] = field


def align_masks(drafts: Mapping[str, Draft], keys: Sequence[Link]) -> None:
    pairs = [(k, *pair) for k in keys for pair in zip(k.fields, k.to, strict=True)]
    # A mask travels one step a round, along keys that point at keys.
    for _ in pairs:
        changes = [
            _align(_End(drafts[key.entity], field), _End(drafts[key.owner], to), key)
            for key, field, to in pairs
        ]
        if not any(changes):
            return


def broken_joins(drafts: Mapping[str, Draft], keys: Sequence[Link]) -> Iterator[str]:
    for key in keys:
        for field, to in zip(key.fields, key.to, strict=True):
            if not _joins(_End(drafts[key.entity], field), _End(drafts[key.owner], to)):
                yield (
                    f"{key.entity}.{field} is masked unlike {key.owner}.{to}, so they do not join "
                    "in the datapool. If they may, give both `mask: TOKEN`."
                )


def _joins(start: _End, target: _End) -> bool:
    token = target.treatment
    return start.treatment == token and (token is None or token.mask in HASHES)


def _align(start: _End, target: _End, key: Link) -> bool:
    """Give the two ends of a key the same mask. Returns whether that changed anything."""
    if _joins(start, target):
        return False
    if start.kind not in (UNNAMED_KIND, target.kind, *_IDENTIFIERS):
        return False
    token = target.treatment
    if target.kind == UNNAMED_KIND and start.kind in _IDENTIFIERS:
        token = start.treatment
    if token and token.mask not in HASHES:
        token = replace(token, mask="TOKEN")
    if token != target.treatment:
        if not target.is_new:
            return False
        target.follow(target, token, f"{key.entity}.{start.name} points at it")
    if start.is_new:
        start.follow(target, token, f"a key of {key.owner}")
    return start.is_new or token != target.treatment
