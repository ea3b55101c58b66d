entity_name: invoices
primary_key: [id]
belongs_to: [{entity: orders, fields: [order_id]}]
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: order_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('orders')", field: id}}}]}
  - {name: invoice_date, field_type: TIMESTAMP}
  - {name: due_date, field_type: DATE}
  - {name: tax, field_type: NUMERIC}
  - {name: amount_due, field_type: NUMERIC}
