entity_name: order_details
primary_key: [id]
belongs_to: [{entity: orders, fields: [order_id]}]
fields:
  - {name: id, field_type: INTEGER, data_tests: [unique, not_null]}
  - {name: order_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('orders')", field: id}}}]}
  - {name: product_id, field_type: INTEGER, data_tests: [{relationships: {arguments: {to: "ref('products')", field: id}}}]}
  - {name: quantity, field_type: INTEGER}
  - {name: unit_price, field_type: NUMERIC}
  - {name: discount, field_type: FLOAT}
