entity_name: inventory_transactions
primary_key: [id]
belongs_to: []
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: product_id, field_type: INTEGER}
  - {name: transaction_type, field_type: STRING}
  - {name: transaction_created_date, field_type: TIMESTAMP}
  - {name: quantity, field_type: INTEGER}
  - {name: comments, field_type: STRING}
