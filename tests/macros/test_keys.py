"""JSON is judged by its keys, in the scan and in SCRUB alike."""

import json
from base64 import b64encode

from tests.macros.engines import Engine, evaluate
from tests.macros.pii_cases import kinds_in
from tests.macros.test_scan import scan_groups

HIDDEN = {
    '{"id":7,"full_name":"Ann \\"A\\" Lee","ok":1}': '{"id":7,"full_name":"[NAME]","ok":1}',
    '{"a": [{"dateOfBirth": "1980-03-01"}]}': '{"a": [{"dateOfBirth": "[DOB]"}]}',
    '{"PASSWORD":"x","passport_no":40817}': '{"PASSWORD":"[SENSITIVE]","passport_no":"[ID]"}',
    '{"homephone":"5550134","zip":10115}': '{"homephone":"[PHONE]","zip":"[ADDRESS]"}',
    '{"clientIPAddress":"8.8.8.8"}': '{"clientIPAddress":"[IP]"}',
    '{"address":{"lines":["Elm"]},"n":[1]}': '{"address":"[ADDRESS]","n":[1]}',
    '{"dob":{"$date":"1980-03-01"}}': '{"dob":"[DOB]"}',
    '{"owner":{"a":{"b":1},"name":"Ann"}}': '{"owner":{"a":{"b":1},"name":"[NAME]"}}',
    '{"contacts":[{"name":"Ann"},{"name":"Bo"}],"n":2}': '{"contacts":"[NAME]","n":2}',
    '{"owner.name":"Ann","first":"Ann"}': '{"owner.name":"[NAME]","first":"[NAME]"}',
    "{'surname': \"O'Neil\", 'n': None}": "{'surname': '[NAME]', 'n': None}",
    json.dumps({"m": '{"surname":"Lee"}'}): json.dumps({"m": '{"surname":"[NAME]"}'}),
    'sent {"n":1,"last_name":"Le': 'sent {"n":1,"last_name":"[NAME]"',
    '{"姓名":"王伟","prénom":"Zoé"}': '{"姓名":"[NAME]","prénom":"[NAME]"}',
    "%7B%22surname%22%3A%22Lee%22%7D": '{"surname":"[NAME]"}',
    b64encode(b'{"surname":"Lee"}').decode(): '{"surname":"[NAME]"}',
    json.dumps({"password": "ab" * 32}): '{"password": "[SENSITIVE]"}',
}
CLEAN = [
    '{"email_verified":true,"email":null,"phone":"","mobile":false,"addresses":[]}',
    '{"address":{"street":null,"city":""},"surname":"N/A"}',
    '{"has_address":"often","server_address":"db","fileFullName":"a.txt"}',
    '{"email":"weekly","mobile":1200,"first":"/page/1","last":101.5}',
    '{"hotel":"4155550","membership":"2026","microphone":"1234567"}',
    '{"name":"Boot","product":{"name":"Boot"},"customer":{"plan":{"name":"Gold"}}}',
    '{"ssn":"XXX-XX-6789","email":"****@example.com","surname":"REDACTED","ip":"127.0.0.1"}',
    json.dumps({"surname": "ab" * 32}),
    '{"field":"surname","tags":["password","address"]}',
]


def test_the_scan_reports_a_named_key_with_a_filled_value(engine: Engine) -> None:
    expected = {text: kinds_in(hidden) for text, hidden in HIDDEN.items()}
    expected |= {text: set() for text in [*CLEAN, *HIDDEN.values()]}
    found = scan_groups(engine, [[text] for text in expected])
    assert dict(zip(expected, map(set, found), strict=True)) == expected


def test_scrub_hides_the_value(engine: Engine) -> None:
    expected = HIDDEN | {text: text for text in CLEAN}
    scrubbed = evaluate(engine, engine.macros.pii_without_patterns("x"), list(expected))
    assert dict(zip(expected, scrubbed, strict=True)) == expected
