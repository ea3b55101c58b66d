"""Find digests and encodings with no key in a model's SQL. Guessing or decoding undoes those."""

from typing import Any

from sqlglot import exp

from pii_assets.gate.sql_tree import is_coarse_mask, is_scrubbing

# By name, as sqlglot has them for either warehouse.
_FUNCTIONS = """
    md5 md5digest md5_number md5_number_lower md5_number_upper md5numberlower64 md5numberupper64
    sha sha1digest sha2 sha2digest sha512 pii_sha512 hash farmfingerprint
    base64 tobase64 tobase32 hex lowerhex bin to_binary tobinary url_encode tocodepoints
"""
_DIGESTS = frozenset(_FUNCTIONS.split())


def has_digest(tree: Any) -> bool:
    """Whether it digests or encodes some column."""
    return any(
        (call.name.lower() if isinstance(call, exp.Anonymous) else call.key) in _DIGESTS
        and call.find(exp.Column, exp.Star, exp.Columns, exp.Identifier)
        for call in tree.find_all(exp.Func)
    )


def without_masks(node: Any) -> Any:
    """Replace one of our own masks by NULL, for `transform`. Their digests are keyed or chosen."""
    is_mask = _is_keyed(node) or _is_guarded(node) or is_coarse_mask(node) or is_scrubbing(node)
    return exp.null() if is_mask else node


def _is_keyed(node: Any) -> bool:
    """Whether it is the outer digest of an HMAC."""
    hashes = (exp.SHA2, exp.SHA2Digest)
    return isinstance(node, hashes) and any(
        column.name == "outer_pad" and column.find_ancestor(*hashes) is node
        for column in node.find_all(exp.Column)
    )


def _is_guarded(node: Any) -> bool:
    """Whether it is a CASE that opens with `sql_is_filled`, as that of `mask_sha256` does."""
    test = node.args["ifs"][0].this.unnest() if isinstance(node, exp.Case) else None
    span = test.this if isinstance(test, exp.Or) else None
    return isinstance(span, exp.Between) and (span.text("low"), span.text("high")) == ("!", "~")
