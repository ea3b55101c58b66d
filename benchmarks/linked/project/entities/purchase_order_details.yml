entity_name: purchase_order_details
primary_key: [id]
belongs_to: [{entity: purchase_orders, fields: [purchase_order_id]}]
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: purchase_order_id, field_type: INTEGER}
  - {name: product_id, field_type: INTEGER}
  - {name: quantity, field_type: INTEGER}
  - {name: unit_cost, field_type: NUMERIC}
