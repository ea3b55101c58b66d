"""The list of erased people: keyed tokens, never values.

It has a secret of its own, so that it outlives a change of key. Any two copies of it can be
merged, since a lift or a rename is an entry too.
"""

import secrets
from collections.abc import Collection
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field

from pii_assets.project.key import Key

Form = Literal["canonical", "lower_case", "old_token"]
"""Which spelling of a stored value a mark is compared with. Format 1 made its marks and its tokens
from the value in lower case; `old_token` counts only on the days that still have such tokens."""
SharedKeyChoice = Literal["all", "matching"]
"""Which records go when those under one key look like different people."""


class Mark(NamedTuple):
    """One value by which a person's records are known."""

    scope: str
    """Where the value counts; see `identifiers`."""
    token: str
    subject: str
    """Stands for the value that was asked for, so that lifting it lifts all that it led to."""
    form: Form = "lower_case"


class Sign(NamedTuple):
    """A token of an erased person's name word, email or the like.

    Unlike a mark, it erases nothing.
    """

    kind: str
    token: str
    subject: str


def _new_id() -> str:
    return secrets.token_hex(4)


class Request(BaseModel):
    id: str = Field(default_factory=_new_id)
    field: str
    values: int
    reference: str = ""
    """The case number."""
    shared_key: SharedKeyChoice | None = None
    marks: set[Mark] = set()
    left_out: set[Mark] = set()
    """The keys that other people turned out to have too."""
    signs: set[Sign] = set()
    revision: int = 0
    """Grows with each mark that is found later, such as the key of a first record."""
    is_lift: bool = False
    lifted: set[tuple[str, str]] = set()
    """The requests and subjects that this one takes off the list."""

    @property
    def subjects(self) -> set[str]:
        return {mark.subject for mark in self.marks}

    def learn(
        self, marks: Collection[Mark], left_out: Collection[Mark], signs: Collection[Sign]
    ) -> None:
        """Add the marks and signs of its own subjects. A new mark makes it outstanding again."""
        subjects = self.subjects
        self.left_out |= {mark for mark in left_out if mark.subject in subjects}
        self.signs |= {sign for sign in signs if sign.subject in subjects}
        if new := {mark for mark in marks if mark.subject in subjects} - self.marks:
            self.marks |= new
            self.revision += 1

    def forget(self, subject: str) -> None:
        self.marks = {mark for mark in self.marks if mark.subject != subject}
        self.left_out = {mark for mark in self.left_out if mark.subject != subject}
        self.signs = {sign for sign in self.signs if sign.subject != subject}


class Rename(BaseModel):
    id: str = Field(default_factory=_new_id)
    old: str
    new: str | None
    """None: the entity was pruned, and has no successor."""

    def of_field(self, field: str) -> str:
        entity, dot, rest = field.partition(".")
        return f"{self.new}.{rest}" if dot and entity == self.old else field

    def of_mark(self, mark: Mark) -> Mark:
        kind, name, *fields = mark.scope.split(":")
        if kind == "asked":
            name = self.of_field(name)
        elif name == self.old:
            name = self.new or name
        return mark._replace(scope=":".join([kind, name, *fields]))


class ErasedList(BaseModel):
    secret: str = Field(default_factory=lambda: secrets.token_hex(32), repr=False)
    requests: list[Request] = []
    renames: list[Rename] = []

    @property
    def key(self) -> Key:
        return Key(self.secret.encode())

    @property
    def marks(self) -> set[Mark]:
        return {mark for request in self.requests for mark in request.marks}

    @property
    def choices(self) -> dict[str, SharedKeyChoice]:
        """What the user has last said of each subject's shared keys."""
        return {s: r.shared_key for r in self.requests if r.shared_key for s in r.subjects}

    @property
    def entity_names(self) -> set[str]:
        """The entities that some mark is limited to."""
        scopes = [scope.split(":") for scope in {mark.scope for mark in self.marks}]
        names = (name for kind, name, *_ in scopes if kind != "asked" or "." in name)
        return {name.partition(".")[0] for name in names}

    def add(self, request: Request) -> None:
        self.requests.append(request)
        self._apply_lifts()

    def rename(self, rename: Rename) -> None:
        self.renames.append(rename)
        for request in self.requests if rename.new else ():
            request.field = rename.of_field(request.field)
            request.marks = set(map(rename.of_mark, request.marks))
            request.left_out = set(map(rename.of_mark, request.left_out))

    def merged(self, other: Self) -> Self:
        """A list with all the entries of both copies."""
        both, other = self.model_copy(deep=True), other.model_copy(deep=True)
        for one, another in ((both, other), (other, both)):
            for rename in [rename for rename in another.renames if rename not in one.renames]:
                one.rename(rename)
        known = {request.id: request for request in both.requests}
        both.requests += [request for request in other.requests if request.id not in known]
        both._apply_lifts(*other.requests)
        for theirs in other.requests:
            if own := known.get(theirs.id):
                older, newer = sorted((own, theirs), key=lambda request: request.revision)
                newer.learn(older.marks, older.left_out, older.signs)
                both.requests[both.requests.index(own)] = newer
        return both

    def _apply_lifts(self, *others: Request) -> None:
        lifted = {pair for request in self.requests for pair in request.lifted}
        for request in (*self.requests, *others):
            for subject in request.subjects:
                if (request.id, subject) in lifted:
                    request.forget(subject)
