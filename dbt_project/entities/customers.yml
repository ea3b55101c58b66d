entity_name: customers
system_id: crm
description: Made-up customers. Each day's file holds all of them.
owner: crm-team
purpose: Running customers' accounts, and reporting on them
lawful_basis: contract
primary_key: [customer_id]
delivery: snapshot
export: true
# The export blanks age, place and tiers where fewer people share them: in so small a table, everywhere.
k_anonymity: 5
fields:
  - {name: customer_id, field_type: STRING, required: true}
  # These are PII by their names alone.
  - {name: first_name, field_type: STRING}
  - {name: last_name, field_type: STRING}
  - {name: email, field_type: STRING, mask: [TOKEN, DOMAIN]}
  - {name: phone, field_type: STRING, mask: [PARTIAL, FAKE]}
  - {name: ssn, field_type: STRING, mask: PARTIAL}
  - {name: date_of_birth, field_type: DATE}
  - {name: address, field_type: STRING}
  - {name: postal_code, field_type: STRING, mask: [FULL, AREA]}
  - {name: passport, field_type: STRING}
  - {name: ethnicity, field_type: STRING}
  - {name: annual_income, field_type: INTEGER}
  - {name: credit_score, field_type: INTEGER}
  # These need telling.
  - {name: signed_up_from, field_type: STRING, pii_type: IP}
  - {name: notes, field_type: STRING, mask: SCRUB}
  - {name: region, field_type: STRING}
  - name: status
    field_type: STRING
    allowed_values: [A, I, C]
    enrichment_rules: [{type: LOOKUP, map: {A: Active, I: Inactive, C: Closed}}]
