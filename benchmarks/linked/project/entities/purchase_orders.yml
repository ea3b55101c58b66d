entity_name: purchase_orders
primary_key: [id]
belongs_to: [{entity: suppliers, fields: [supplier_id]}]
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: supplier_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('suppliers')", field: id}}}]}
  - {name: creation_date, field_type: TIMESTAMP}
  - {name: payment_amount, field_type: NUMERIC}
  - {name: notes, field_type: STRING, mask: SCRUB}
