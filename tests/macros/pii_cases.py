"""Made-up texts with what SCRUB makes of them, shared by the scan, SCRUB and redaction tests."""

import re

from hypothesis import strategies as st

VALUES = {
    "EMAIL": [
        "Ann.Lee+x@Example.CO.UK",
        "a@xn--bcher-kva.example",
        "zoë@example.com",
        "o'neil@163.example",
        "ann%40example.com",
        '"ann lee"@example.org',
        "王伟@例子.中国",
    ],
    "PHONE": [
        "+44 20 7946 0958",
        "(415) 555-0134",
        "415.555.0134",
        "1-415-555-0134x12",
        "+14155550134",
        "+49 (0)30 901820",
        "+33\u00a01\u00a099\u00a000\u00a012\u00a034",
        "020 7946 0958",
        "01.99.00.12.34",
        "(02) 5550 1234",
    ],
    "SSN": ["123-45-6789", "123 45 6789", "054 28 1234"],
    "PAYMENT": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "2223003122003222",
        "3782 822463 10005",
        "4111111111111111.0",
    ],
    "ACCOUNT": [
        "GB24ZZZZ40271355501928",
        "gb24 zzzz 4027 1355 5019 28",
        "BE95 9992 0481 7365",
        "NO58-9902-1748-365",
        "MT10ZZZZ044170098213MADEUPX007Q",
    ],
    "IP": ["203.0.113.7", "2001:db8::8a2e:370:7334", "2001:db8:0:1:1:1:1:1", "::ffff:192.0.2.33"],
}

SCRUBBED = {
    **{value: f"[{kind}]" for kind, values in VALUES.items() for value in values},
    **{
        f"see {value} from 9 am.": f"see [{kind}] from 9 am."
        for kind, values in VALUES.items()
        for value in values
    },
    "请联系ann@example.com谢谢": "请联系[EMAIL]谢谢",
    "卡号4111111111111111。": "卡号[PAYMENT]。",
    '{"a":"x\\n415-555-0134","ssn":"123456789"}': '{"a":"x\\n[PHONE]","ssn":"[SSN]"}',
    "in/2026-12-01/ssn_123-45-6789.csv": "in/2026-12-01/ssn_[SSN].csv",
    "123-45-6789 234-56-7890,415-555-0134": "[SSN] [SSN],[PHONE]",
    "4111 1111 1111 1111 123 12/29": "[PAYMENT] 123 12/29",
    "in 2024 4111 1111 1111 1111": "in 2024 [PAYMENT]",
    "Call me on 555 0134.": "Call me on [PHONE].",
    "call 4111 1111 1111 1111": "call [PAYMENT]",
    "70 55 01 34": "[PHONE]",
    "ip ::ffff:192.0.2.7": "ip [IP]",
    "123-45-6789 7654321": "[SSN] 7654321",
    "Desk(415) 555-0134": "Desk[PHONE]",
    "ip 8.8.8.8": "ip [IP]",
    "http://203.0.113.7:8080/a": "http://[IP]:8080/a",
    "123\u201345\u20136789 or 415\u2011555\u20110134": "[SSN] or [PHONE]",
    "\uff14\uff11\uff15\uff0d555\uff0d0134": "[PHONE]",
    "to d.o\u2019neil@\u200bexam\u00adple.com": "to [EMAIL]",
    "zoe\u0308@example.com": "[EMAIL]",
    "/cb?to=%2B14155550134&cc=zo%C3%AB%2540example.com": "/cb?to=[PHONE]&cc=[EMAIL]",
    '["\\u002B14155550134"]': '["[PHONE]"]',
    "Desk&nbsp;415&#32;555&amp;nbsp;0134, zo&euml;&#x40;example.com": "Desk [PHONE], [EMAIL]",
    **{
        f"Try {phone} after six.": "Try [PHONE] after six."
        for phone in [
            *["07700900123", "0199001234", "612 34 56 78", "512 345 678", "20 12 34 56"],
            *["(020)79460958", "(11)961234567", "070-174 06 05", "06-12345678", "98765 43210"],
        ]
    },
    "Dana (0199001234) asked about order 0199001235": "Dana ([PHONE]) asked about order 0199001235",
    "https://example.com/a 415 555 0134": "https://example.com/a [PHONE]",
    "call 612 345 678 weekdays": "call [PHONE] weekdays",
    "https://wa.me/447700900123": "https://[PHONE]",
    "?to=%2B1+415+555+0134": "?to=[PHONE]",
    "GET /a 200 512 from 203.0.113.7": "GET /a 200 512 from [IP]",
    "peer ann/203.0.11.7:1194 /block/203.0.11.7": "peer ann/[IP]:1194 /block/[IP]",
    "git@example.com, ann@example.com.png": "[EMAIL], [EMAIL]",
    "id YW5uQGV4YW1wbGUuY29tIGlzIGlu": "id [EMAIL] is in",
    "like '%415-555-0134%'": "like '%[PHONE]%'",
}

CLEAN = [
    *["****@example.com", "XXX-XX-6789", "***-***-4567", "************1111", "REDACTED"],
    *["[EMAIL]", "[PHONE] 1234567", "[SSN] 123456789", "ab" + "4111111111111111" * 3 + "c" * 14],
    *["logo@2x.png", "icon@1.5x.png", "lib@1.2.3-rc.final", "@handle", "5 @ 2.50"],
    *["1748503543012", "1748503543012345", "123456789", "4155550134", "4111111111111112"],
    *["GB24ZZZZ40271355501929", "DE39 9901 7455 0283 9100 47", "4111 1111 1111 1112"],
    *["2026-12-01", "01-02-2026 10:30", "2026-12-01T10:30:00+01:00", "call me on 2026-12-01"],
    *["41111111-1111-1111-1111-411111111117", "0b1e4111111111111111f00dfeedc0ffee123456"],
    *["1,234,567.89", "12 345 678", "0.4111111111111111", "+40.7127753, -74.0059728"],
    *["978-0-306-40615-7", "0-306-40615-2", "9780306406157", "02134-1234"],
    *["1.2.3.4", "v10.20.30.40", "version 10.2.14.7", "Chrome/120.0.0.0", "1.0.0+20260101120000"],
    *["00:1a:2b:3c:4d:5e", "12:30:45", "std::vector", "id::date", "256.1.1.1"],
    *["123-4567890-1234567", "SKU-123-45-6789", "1234 0567 8901 2345", "called about 1234567"],
    *[
        "it\u2019s 9\u20135",
        "a%20b &amp; caf\\u00e9",
        "10%effective %C3%28 %ED%A0%80",
        "&#0; &#55296; &x;",
    ],
    *["", " ", "<a>;~b", "line\nbreak"],
]


def kinds_in(scrubbed: str) -> set[str]:
    return set(re.findall(r"\[([A-Z]+)\]", scrubbed))


FRAGMENTS = [
    *(value for values in VALUES.values() for value in values),
    *CLEAN,
    *["call ", "ssn ", "card ", "ip ", "Ann", "\\n", "\x1e", "\x1f"],
    *" -.+:@_(),x01[",
]
# Values, look-alikes and separators run together, to reach the edges of the patterns.
JUMBLES = st.lists(
    st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from(" -."), max_size=6).map("".join),
    min_size=40,
    max_size=40,
)
