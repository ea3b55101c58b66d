entity_name: accounts
system_id: ledger
description: Made-up accounts. Each day's file holds those that are new or have changed.
owner: finance
purpose: Keeping balances and reporting on them
lawful_basis: contract
primary_key: [account_id]
delivery: changes
order_by: updated_at
fields:
  - {name: account_id, field_type: STRING, required: true}
  - {name: customer_id, field_type: STRING, required: true}
  - {name: iban, field_type: STRING}
  - {name: card_number, field_type: STRING, path: card.number, mask: PARTIAL}
  - {name: cvv, field_type: STRING, path: card.cvv}
  - {name: product, field_type: STRING, allowed_values: [current, savings]}
  - name: balance
    field_type: NUMERIC
    scale: 2
    enrichment_rules:
      - {type: BUCKET, buckets: {"<0": Overdrawn, "0-9999": Standard, ">=10000": Premium}}
      - {type: EXPRESSION, expression: "balance < 0", target: is_overdrawn}
  - name: opened_on
    field_type: DATE
    enrichment_rules: [{type: DATE_PARTS, prefix: opened}]
  - {name: updated_at, field_type: TIMESTAMP}
