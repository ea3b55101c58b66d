"""Learn how the classes of a token and its neighbours show a name or an address."""

from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyConnection
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.neural_network import MLPClassifier

from pii_assets.macros import Macros
from training.classes import Class
from training.labelled import ADDRESS, HARMLESS, NAME, OTHER, Text

MACROS = Macros("duckdb")
UNITS = 16
NEIGHBOURS = ("own", "before_1", "before_2", "after_1", "after_2")
OTHER_SLOTS = {"style": 24, "street": 15 * 7}
COLUMNS = ["slot", "feature", "bias", *(f"w{unit}" for unit in range(UNITS))]
_KINDS = [HARMLESS, NAME, ADDRESS, OTHER]


def learn_weights(
    db: DuckDBPyConnection, examples: Sequence[Text], classes: Sequence[Class]
) -> list[tuple]:
    """Gives rows of COLUMNS. `db` has the tables `words` and `endings`."""
    tokens, kinds = _tokens(db, examples)
    # Rare classes learn from those of the same kind or level, through the traits that they share.
    traits = DictVectorizer(dtype=np.float32).fit_transform(
        _traits(found, shape) for found in classes for shape in range(4)
    )
    slots = dict.fromkeys(NEIGHBOURS, traits)
    slots |= {slot: sparse.identity(n, np.float32, "csr") for slot, n in OTHER_SLOTS.items()}
    # A few places and firms count as harmless, so that they stay where nothing speaks for a person.
    is_place = np.array([found.kind in ("place", "word") for found in classes])[tokens["own"] // 4]
    counted = (kinds != _KINDS.index(OTHER)) | ~tokens["is_word"]
    counted |= is_place & (np.arange(len(kinds)) % 12 == 0)
    inputs = sparse.hstack([of[tokens[slot][counted]] for slot, of in slots.items()], "csr")
    targets = np.column_stack([kinds[counted] == _KINDS.index(kind) for kind in (NAME, ADDRESS)])
    model = MLPClassifier([UNITS], alpha=0.03, batch_size=2000, random_state=0)
    for rate in (0.01, 0.01, 0.005, 0.005, 0.002, 0.002, 0.001, 0.0005):
        model.set_params(learning_rate_init=rate, max_iter=1, warm_start=True).fit(inputs, targets)
    ends = np.cumsum([of.shape[1] for of in slots.values()])
    parts = np.split(model.coefs_[0], ends[:-1])
    weights = {slot: of @ part for (slot, of), part in zip(slots.items(), parts, strict=True)}
    weights["style"] += model.intercepts_[0]
    rows = [
        (slot, feature, 0.0, *row)
        for slot, of_slot in weights.items()
        for feature, row in enumerate(of_slot.astype(float).round(2))
    ]
    outputs = zip(("name", "address"), model.intercepts_[1], model.coefs_[1].T, strict=True)
    return [*rows, *((slot, 0, bias, *row) for slot, bias, row in outputs)]


def _traits(found: Class, shape: int) -> dict[str, int]:
    kind, level, hint, group, word = found
    own = [f"={word}", f"={word} {shape}"] if word else []
    shared = [f"{kind} {level} {hint}", f"{kind} {shape}", f"level {level} {shape}", f"hint {hint}"]
    return dict.fromkeys([*own, *shared, f"group {group}"], 1)


def _tokens(db: DuckDBPyConnection, examples: Sequence[Text]) -> tuple[dict, np.ndarray]:
    """The features of each token, by the SQL that SCRUB runs, and the kind of its first letter."""
    texts = ["".join(piece.text for piece in text) for text in examples]
    db.register("texts", {"id": np.arange(len(texts)), "text": np.array(texts, dtype=object)})
    features = MACROS.word_features("texts", {"words": "words", "endings": "endings"})
    sizes = f"select id, place, length(token) as size from ({MACROS.tokens_of('texts', 'id')})"
    query = f"from ({features}) join ({sizes}) using (id, place) order by id, place"
    tokens = db.sql(query).fetchnumpy()
    pieces = [piece for text in examples for piece in text]
    letters = np.repeat([_KINDS.index(p.kind) for p in pieces], [len(p.text) for p in pieces])
    assert tokens["size"].sum() == len(letters)
    return tokens, letters[np.cumsum(tokens["size"]) - tokens["size"]]
