version: 2

macros:
  - name: mask_pii
    description: The default mask of a kind in this environment, or a mask by its name.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: pii_type
        type: string
        description: A kind (EMAIL, SSN, ...) or a mask (FULL, TOKEN, ...), in any case.

  - name: mask_full
    description: One `*` per character.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: mask_char
        type: string
        description: The character that hides. `*` by default.

  - name: mask_partial_last4
    description: Hides all but the last four characters; under eight characters, all of them.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: mask_char
        type: string
        description: The character that hides. `*` by default.

  - name: mask_redacted
    description: The word REDACTED.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_ssn
    description: "`XXX-XX-6789`. Anything but nine digits is hidden whole."
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_phone
    description: "`***-***-4567`. A value with fewer than seven digits is hidden whole."
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_email
    description: "`****@example.com`. Anything but one address is hidden whole."
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_dob
    description: 1 January of the same year, as a DATE. Text that is no ISO date gives NULL.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_token
    description: Hex HMAC-SHA256 of the value's canonical form, under the key in `pii_key_table`.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: kind
        type: string
        description: EMAIL, PHONE, SSN and so on. By default the column's name gives it.

  - name: pii_canonical
    description: The one form of a value of that kind, however it was written. NULL for a blank.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: kind
        type: string
        description: A kind. With none, the value keeps its case unless it is an email address.

  - name: mask_sha256
    description: Hex SHA-256 of the value as it is. A list of likely values reverses it.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_sha512
    description: Hex SHA-512 of the value as it is. On DuckDB it needs the function `pii_sha512`.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_domain
    description: An email address's domain, in lower case.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.

  - name: mask_area
    description: The first part of a postcode, or a coordinate rounded to one decimal.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: type
        type: string
        description: NUMERIC or FLOAT for a coordinate, which then gives a FLOAT. By default the result is text.

  - name: mask_shift
    description: A date or time, moved by the person's own keyed number of days, from 1 to 365 either way.
    arguments:
      - name: column
        type: string
        description: A date or a time.
      - name: person
        type: string
        description: The column of the person's key. Where that is NULL, so is the result.
      - name: people
        type: string
        description: The name of their entity, or its `shift_name` if it has one.
      - name: type
        type: string
        description: DATE, or TIMESTAMP to keep the time of day.
      - name: kind
        type: string
        description: The kind of the person's key. By default that column's name gives it.

  - name: mask_fake
    description: An invented value of the same kind, picked by the key. It is never the value itself.
    arguments:
      - name: column
        type: string
        description: A column or any SQL expression, of any type.
      - name: kind
        type: string
        description: NAME, EMAIL, PHONE and so on. By default the column's name gives it.
