version: 2
macros:
  - name: validate_no_pii_in_export
    description: >
      Scans every value of a relation and fails on an unmasked email, phone, SSN, card, IBAN or IP
      address, or a filled JSON key that names PII, naming column, kind and count. For `dbt run-operation` and hooks; the data test of
      the same name takes `allow` too.
    arguments:
      - name: relation
        type: relation
        description: A relation, or a table's name as the warehouse knows it.
      - name: allow
        type: dict[str, list[str]]
        description: "The kinds that a column may hold: `{support_address: [EMAIL]}`."

  - name: mask_scrub
    description: >
      Free text with each value that the scan would find replaced by `[EMAIL]`, `[PHONE]`, `[SSN]`,
      `[PAYMENT]`, `[ACCOUNT]` or `[IP]`, and the row's own names by `[NAME]`. NULL stays NULL.
    arguments:
      - name: column
        type: string
        description: A SQL expression.
      - name: names
        type: list[string]
        description: >
          SQL text expressions such as `first_name`. Each of their words, except initials, is
          replaced where it stands as a whole word, in any case.
      - name: identifiers
        type: dict[string, string]
        description: >
          SQL expressions, each with its kind: `{'passport': 'ID'}`. Where the text repeats one, in
          any case or grouping, it becomes that kind's label.
      - name: kind
        type: optional[string]
        description: The column's own kind. A cell that is left with digits and no word becomes its label.

  - name: pii_scan
    description: >
      A query that reads all rows and gives `(scan_group, column_name, kind, cells)` for each
      finding, never a value. It runs nothing itself.
    arguments:
      - name: relation
        type: string
        description: A table's name or a subquery in parentheses.
      - name: columns
        type: list[dict[str, str]]
        description: >
          Each with its unquoted `name` and the warehouse's `type`. An optional `kind` (SSN,
          PAYMENT, PHONE or IP) makes bare digits count as that kind.
      - name: by
        type: optional[string]
        description: A SQL expression. Each of its values is judged on its own.
