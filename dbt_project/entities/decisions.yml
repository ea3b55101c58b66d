entity_name: decisions
system_id: lending
description: Made-up credit decisions.
owner: credit-risk
purpose: Reviewing credit decisions
lawful_basis: legal obligation
primary_key: [decision_id]
fields:
  - {name: decision_id, field_type: STRING, required: true}
  - {name: customer_id, field_type: STRING, required: true}
  - {name: decision, field_type: STRING, allowed_values: [APPROVE, DECLINE, REFER]}
  - {name: credit_score, field_type: INTEGER}
  - {name: amount, field_type: NUMERIC, scale: 2}
  - {name: decided_at, field_type: TIMESTAMP}
  - {name: employed_since, field_type: DATE, mask: SHIFT}
