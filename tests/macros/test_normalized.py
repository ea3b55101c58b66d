from base64 import encodebytes

from pii_assets.redaction.normal_form import normalized
from tests.macros.engines import Engine, evaluate

PLAIN = {
    "a\u2013b\u2011c\u2212d": "a-b-c-d",
    "a\u00a0b\u202fc\u3000d\x1fe": "a b c d e",
    "o\u2019n\u00adei\u200bl\ufeff": "o'neil",
    "\uff21\uff4e\uff4e\uff20\uff11": "Ann@1",
    "Mu\u0308ller": "Müller",
    "M%C3%BCller%20%2b1%2540%E2%80%93": "Müller +1@-",
    "M\\u00fcller \\\\u002B1 \\u0022 \\uFF11": 'Müller +1 \\" 1',
    "M&uuml;ller &Eacute;&#233;&#xE9;&szlig; &lt;&amp;nbsp;\\u0026gt;": "Müller Éééß < >",
    "b=Wm/DqyBpcyBvdXQgdG9kYXkgdG9vLg%3D%3D": "b=Zoë is out today too.",
    "x.example/u/YW5uJTQwZXhhbXBsZS5jb20/ok": "x.example/u/ann@example.com/ok",
    "eyJhbGciOiJub25lIn0.eyJxIjoiYT8_PyJ9": '{"alg":"none"}.{"q":"a???"}',
    encodebytes(b"line " * 13).decode(): "line " * 13 + "\n",
}
UNCHANGED = ["", "Müller 王伟", "5% of R&D; 10%effective", "C:\\users\\u", "\\ud83d &unknown; %41"]
UNCHANGED += [
    "AAECAwQFBgcICQoLDA0ODw==",
    "YWJjZGVmZ2hpAAEC",
    "YWJjZGVmZ2hpa",
    "Internationalisation",
]


def test_gives_each_character_its_plain_form(engine: Engine) -> None:
    expected = {**PLAIN, **{text: text for text in UNCHANGED}, None: None}
    found = evaluate(engine, engine.macros.pii_normalized("x"), list(expected))
    assert dict(zip(expected, found, strict=True)) == expected


def test_python_does_the_same() -> None:
    assert {text: normalized(text) for text in PLAIN} == PLAIN
    assert list(map(normalized, UNCHANGED)) == UNCHANGED
